"""One message to many models, and what people and a judge make of the answers."""
