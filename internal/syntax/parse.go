package syntax

// Parse splits src into statements and parses each.
func Parse(d *Dialect, src string) []Unit {
	span := Span{End: int32(len(src))}
	return []Unit{{span: span, dialect: d, source: src, err: &Error{Span: span, Message: "this statement is not supported", Unsupported: true}}}
}
