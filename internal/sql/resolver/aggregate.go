package resolver

// IsAggregate reports whether a name, in lower case, is that of a built-in aggregate function.
func IsAggregate(name string) bool { return functionNamed(name).aggregate }
