"""What OpenAI's two formats spell alike."""
