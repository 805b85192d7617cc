"""Works out a site definition from a board's pages."""
