"""Pictures in HTML with no script, for both the report and the dashboard.

Their styles are in `static/css/views.css`.
"""
