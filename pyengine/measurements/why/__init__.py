"""The `why` measurement: experiments on a frame that show what each fix would save."""
