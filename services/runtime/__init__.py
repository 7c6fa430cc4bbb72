"""What every process needs: settings, logging, metrics, garbage collection and checks of Redis."""
