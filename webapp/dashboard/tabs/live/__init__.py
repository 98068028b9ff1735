"""The Live tab: headline figures, the stacked chart and the table of passes."""
