"""What the page's threads and the browser did at any time, from a recording's tracks."""
