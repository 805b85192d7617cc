"""Where ads come from: a request goes in, and a verdict comes out."""
