"""What Word files and slides share: their package, runs of text, pictures, charts and shapes."""
