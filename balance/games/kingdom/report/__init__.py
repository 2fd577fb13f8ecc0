"""The kingdom's report sections, figures and replay page."""
