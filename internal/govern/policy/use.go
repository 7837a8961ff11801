package policy

import (
	"slices"
	"strings"
	"unicode"
)

var usePhrases = [...]struct{ scenario, phrases string }{
	{"ai.training", "train,training,fine tune,fine tuning,finetune"},
	{"ai.inference", "inference,summarize,summarise"},
	{"ai.retrieval_context", "rag,retrieval"},
	{"ai.embedding_storage", "embed,embedding,embeddings"},
	{"export.external", "export"},
	{"retention.lifecycle", "retention,retain"},
	{"masking.display", "mask,masking,unmask"},
	{"purpose.allowed_use", "analytics,report,reporting,dashboard,marketing,advertising"},
}

// ScenariosIn returns the scenarios that free text speaks of: the known keys that
// it spells out or, failing those, the ones that its words stand for.
func ScenariosIn(text string, known []string) []string {
	text = strings.ToLower(text)
	plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var found []string
	for token := range strings.FieldsFuncSeq(text, func(r rune) bool { return !plain(r) && r != '.' && r != '_' }) {
		token = strings.Trim(token, ".")
		if slices.Contains(known, token) && !slices.Contains(found, token) {
			found = append(found, token)
		}
	}
	if len(found) > 0 {
		return found
	}
	words := " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !plain(r) }), " ") + " "
	for _, use := range usePhrases {
		if slices.ContainsFunc(strings.Split(use.phrases, ","), func(p string) bool { return strings.Contains(words, " "+p+" ") }) {
			found = append(found, use.scenario)
		}
	}
	return found
}
