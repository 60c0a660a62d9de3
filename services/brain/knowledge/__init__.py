"""Where the skills' facts come from. Each large library is loaded when it is first needed."""
