"""What a build publishes beside its pages."""
