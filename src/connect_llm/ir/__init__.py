"""The intermediate representation: where decoders and encoders meet."""
