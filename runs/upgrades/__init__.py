"""All that only serves to open what older releases stored."""
