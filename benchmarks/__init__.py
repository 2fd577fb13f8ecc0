"""The speed benchmark, and the Mesa models that it measures the product against."""
