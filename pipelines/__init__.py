"""What runs where: Beam stages, Ray Train, job files and the command line."""
