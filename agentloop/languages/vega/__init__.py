"""What happens to a Vega-Lite specification in the process that holds its engine."""
