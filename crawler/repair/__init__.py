"""After a redesign: works out new selectors from the ads that are known, and proves them."""
