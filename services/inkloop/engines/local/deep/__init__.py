"""Training the recogniser itself, with JAX. Only the children that train import it."""
