"""Playing one scenario's runs, storing them, and reporting on them."""
