"""Is each region inside its target, and if not, why?"""
