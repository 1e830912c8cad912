"""Single sign-on by OpenID Connect. It is imported only if the settings turn it on."""
