"""The gate through which every model call goes, and the providers behind it."""
