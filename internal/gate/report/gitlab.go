package report

// A qualityIssue is one item of a GitLab Code Quality report.
type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

func writeGitLab(o *output, r *Report) error {
	severities := map[Severity]string{Note: "info", Warn: "minor", Fail: "critical"}
	issues := []qualityIssue{}
	prints := fingerprints{}
	for f := range r.Findings() {
		issue := qualityIssue{Description: safe(f.headline()), CheckName: string(f.Rule), Fingerprint: prints.of(f), Severity: severities[f.Severity]}
		issue.Location.Path = f.anchor().Path
		issue.Location.Lines.Begin = max(1, f.anchor().Line)
		issues = append(issues, issue)
	}
	return o.json().Encode(issues)
}
