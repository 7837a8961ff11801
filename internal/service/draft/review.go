package draft

// A Review is what a person is shown of one revision. It is a stored format: keys are only ever added.
type Review struct {
	// Path is the policy's file, and Diff the unified diff of the policy's own text.
	Path string `json:"path"`
	Diff string `json:"diff"`
	// New is set for a policy that is not published yet.
	New bool `json:"new"`
	// Findings with the severity "error" keep the draft from compiling, and the rest is then empty.
	Findings []Finding `json:"findings"`
	Tests    []Test    `json:"tests"`
	Effect   Effect    `json:"effect"`
}

// A Finding is a fault in a draft, or something that stands in its way.
type Finding struct {
	Severity string `json:"severity" enum:"error,warning"`
	Stage    string `json:"stage" enum:"schema,compile,lint,test,review"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	Line     int    `json:"line,omitzero" doc:"In the draft's text."`
}

// A Test is the outcome of one assertion under the draft.
type Test struct {
	// Policy holds the test. It is empty for a sample.
	Policy string `json:"policy,omitzero" doc:"The policy that holds the test. A sample has none."`
	Name   string `json:"name"`
	Expect string `json:"expect"`
	Got    string `json:"got" enum:"pass,warn,fail,error"`
	Passed bool   `json:"passed"`
	// Details say why a test failed. A sample's hold nothing of its SQL.
	Details []string `json:"details,omitzero"`
}

// An Effect is what publishing would change.
type Effect struct {
	// Queries are the samples and the policies' tests whose verdicts flip.
	Queries []Flip `json:"flipped_queries" doc:"Samples and policy tests whose verdict changes."`
	// Columns are the flips of selecting one column, the looser ones first. ColumnFlips counts them all.
	Columns     []Flip `json:"flipped_columns" doc:"How the verdict on selecting a column changes, the looser ones first."`
	ColumnFlips int    `json:"column_flips" doc:"How many there are. The list holds up to 200."`
	Looser      int    `json:"looser" doc:"How many flips of either kind let more pass."`
	// Incomplete is set when there were too many columns, roles and purposes to try them all.
	Incomplete bool `json:"incomplete" doc:"There were too many columns, roles and purposes to try them all."`
	// Weakenings are the edits that may let more SQL pass, whether or not a flip shows it.
	Weakenings []string `json:"weakenings" doc:"Edits that may let more SQL pass."`
}

// A Flip is a verdict that changes.
type Flip struct {
	// Subject is a column's dotted name, "sample NAME" or "test POLICY: NAME".
	Subject string `json:"subject"`
	Role    string `json:"role,omitzero"`
	Purpose string `json:"purpose,omitzero"`
	Before  string `json:"before" enum:"pass,warn,fail,error"`
	After   string `json:"after" enum:"pass,warn,fail,error"`
}

// Looser reports whether more passes after the flip.
func (f Flip) Looser() bool { return f.After == "pass" || f.After == "warn" && f.Before != "pass" }
