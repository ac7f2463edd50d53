"""Each graph under its strategy's name. A server runs this file by its path, once for every graph."""

from ripieno.server.hosted import graphs  # pyright: ignore[reportMissingImports]

globals().update(graphs)
