"""The Live tab: the cards, the stacked chart and the table of passes."""
