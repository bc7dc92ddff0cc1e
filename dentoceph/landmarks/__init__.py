"""What a landmark is: definitions, a set of points, and their files."""
