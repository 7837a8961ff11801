package syntax

import "strings"

// plainModes are the values of sql_mode that leave strings and names as they are.
const plainModes = "allow_invalid_dates error_for_division_by_zero high_not_precedence ignore_space no_auto_create_user no_auto_value_on_zero " +
	"no_dir_in_create no_engine_substitution no_field_options no_key_options no_table_options no_unsigned_subtraction no_zero_date " +
	"no_zero_in_date only_full_group_by pad_char_to_full_length pipes_as_concat real_as_float simultaneous_assignment strict_all_tables " +
	"strict_trans_tables time_round_fractional time_truncate_fractional traditional"

// changesLexing spots the settings that move the ends of strings, or turn strings into names.
func (p *parser) changesLexing() bool {
	if p.has[optionalSemicolons] {
		return false
	}
	var words []string
	for n, depth := 0, 0; p.ahead(n).kind > tSemicolon; n++ {
		t := p.ahead(n)
		key := p.peek(n)
		switch {
		case key == "(":
			depth++
		case key == ")":
			depth--
		case key == "," && depth == 0:
			if ChangesLexing(words...) {
				return true
			}
			words = words[:0]
		case t.kind != tSymbol && (len(words) > 0 || !among(key, "session local global persist persist_only")):
			words = append(words, strings.Trim(p.low[t.start:t.end], "'\"`"))
		}
	}
	return ChangesLexing(words...)
}

// ChangesLexing reports whether a setting changes how later SQL is read.
// It takes the words of the setting's name and value, in lower case and without quotes.
func ChangesLexing(words ...string) bool {
	for i, word := range words[:min(len(words), 5)] {
		value := words[i+1:]
		switch {
		case word == "standard_conforming_strings":
			return !allAmong(value, "to on true yes 1 default")
		case strings.HasSuffix(word, "sql_mode"):
			return !allAmong(value, "select replace concat default session global 0 "+plainModes)
		case among(word, "doublequotedidentifiers escapedstringliterals quotedregexcolumnnames"):
			return !allAmong(value, "false")
		case among(word, "names charset character client_encoding"), strings.HasSuffix(word, "character_set_client"):
			return endsInBackslash(strings.Join(value, ""))
		}
	}
	return false
}

// allAmong reports whether each comma-separated part of the values is in list, or is a saved sql_mode.
func allAmong(values []string, list string) bool {
	for _, value := range values {
		for part := range strings.SplitSeq(value, ",") {
			part = strings.TrimSpace(part)
			if part != "" && !among(part, list) && !strings.HasSuffix(part, "sql_mode") && part != "@@session" && part != "@@global" {
				return false
			}
		}
	}
	return true
}

// endsInBackslash reports whether a character of the encoding can end in the byte of a backslash.
func endsInBackslash(encoding string) bool {
	for name := range strings.FieldsSeq("sjis shift mskanji 932 gbk 936 gb18030 big5 950 johab") {
		if strings.Contains(encoding, name) {
			return true
		}
	}
	return false
}
