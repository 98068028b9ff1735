"""What holds the views: the link to the page, the layout, the theme."""
