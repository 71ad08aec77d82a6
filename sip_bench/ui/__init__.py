"""Widgets and Plotly figures that the pages share."""
