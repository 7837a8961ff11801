package jinja

import "strings"

// The filters tojson, escape and safe return Markup, a string that escapes the HTML in what is added to it.

const htmlSigns = `&<>'"`

func escape(v Value) Value {
	if isMarkup(v) {
		return v
	}
	return markup(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;").Replace(Str(v)))
}

// keepMarkup returns text as Markup if it was made from Markup.
func keepMarkup(from Value, text string) Value {
	if isMarkup(from) {
		return markup(text)
	}
	return text
}

// onMarkup applies a string method to Markup. Which arguments are escaped depends on the version of a library.
func (s *State) onMarkup(method textMethod, text string, a Args) Value {
	s.refuseHTML(a.Positional)
	if a.Named != nil {
		s.refuseHTML(a.Named.values)
	}
	return s.Map(method(s, text, a), func(v Value) Value {
		if part, ok := v.(string); ok {
			return markup(part)
		}
		return v
	})
}

func (s *State) refuseHTML(values []Value) {
	for _, v := range values {
		if _, lazy := v.(*Iterator); lazy || strings.ContainsAny(s.Text(v), htmlSigns) {
			s.unsupported("adding quotes or HTML to the result of tojson, escape or safe")
		}
	}
}
