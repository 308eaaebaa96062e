"""What a person is told: facts, sentences, languages and JSON. It knows no HTTP, model or archive."""
