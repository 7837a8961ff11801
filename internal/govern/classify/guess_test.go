package classify

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/resolver"
)

func TestGuess(t *testing.T) {
	for want, columns := range map[string]string{
		"pii.contact.email":             "t.email t.email_to users.email_id:text t.EmailAddress customer.c_email_address t.billing_email_2 emails.cc email_queue.sender user_email.address stores.manager_email",
		"pii.contact.phone":             "t.homephonenumber t.PHONE_NO PATIENT.PAT_TELE contacts.mobile loan_applications.phone members.tel_mem phones.number patients.contact t.telefono_cliente",
		"pii.contact.address":           "orders.shipping_address_line_1 addresses.line2",
		"pii.identity.full_name":        "staff_roster.name customers.name dim_users.name customer.c_name orders.customer_name user_profiles.display_name mandates.debtor_name customer_list.name zendesk_tickets.agent_name t.sales_agent_name t.nombre_cliente",
		"pii.identity.last_name":        "t.lastName t.surname patients.last",
		"pii.identity.birth_date":       "t.dob:date t.date_of_birth customer.c_birth_year:integer",
		"pii.government_id.national_id": "t.ssn t.SSN_last4 employee.nationalidnumber",
		"pii.identity.username":         "users.facebook_id users.login customer.c_login t.user_login",
		"health.record_number":          "patients.card_number",
		"technical.ip_address":          "t.last_sign_in_ip devices_of_users.ipv4_address",
		"financial.credit_card":         "t.card_number credit_cards.number t.card_last4",
		"secret.password":               "users.encrypted_password t.PasswordHash t.legacypassword",
		"secret.token":                  "t.refresh_token oauth_accounts.token password_resets.hash sessions.id:text",
		"financial.salary":              "t.salary_amount t.base_salary employees.compensation_value_usd applicants.annual_income",
		"pii.demographic.social_status": "students.is_homeless:boolean students.lunch_status candidates.veteran_status students.is_meal_eligible:boolean pupils.free_school_meals students.meal_eligibility applicants.is_low_income",
		"": `rosters.rostername t.roster_name users.manageResetPassword users.must_change_password flights.free_meals students.migrant_education_budget
			student_grades.citizenship frames.ip crashes.address companies.annual_income shelters.homeless_count
			page_views.agent_name tickets.user_agent_name config.saml_isnotempty_private_key t.smtp_has_password orders.credit_card_amount
			products.name t.email_opt_in t.is_phone_verified t.has_email t.email:boolean t.phone_type t.address_id t.microphone
			customers.segment_name customers.company_name stores.phone warehouse.w_street_name t.wallet_address t.email_hash t.hashed_email
			t.token_bought_address t.call_trace_address t.poolAddress t.buyToken t.erc20token t.underlying_token
			t.next_page_token t.total_tokens comments.token t.password_changed_at t.num_emails t.emails:integer cities.latitude
			users.last_login users.country_name t.cors_allow_credentials orders.number customers.preferred_contact pages.facebook_id t.email_valid_to subscriber_lists.name productos.nombre members.email_opt targets.ip WARD.WRD_EMAIL sessions.id:bigint events.session_id races.race t.mobile t.name t.ship t.last t.`,
	} {
		for entry := range strings.FieldsSeq(columns) {
			name, dataType, _ := strings.Cut(entry, ":")
			table, column, _ := strings.Cut(name, ".")
			if got, _ := Unreviewed(&resolver.Table{Name: table}, resolver.Column{Name: column, Type: dataType}); got != want {
				t.Errorf("%s: got %q, want %q", entry, got, want)
			}
		}
	}
}

func TestLanguagesAndSpecialCategories(t *testing.T) {
	for want, columns := range map[string]string{
		"pii.contact.email":   "t.correo_electronico t.adresse_mail t.email_candidat kunden.EmailAdresse t.indirizzo_email klanten.emailadres t.ds_email",
		"pii.contact.phone":   "t.num_telephone t.numero_telefono t.telefone_fixo kunden.Telefonnummer t.cellulare t.telefoonnummer t.téléphone t.guardiancellphone",
		"pii.contact.address": "pacientes.endereço t.adresse_livraison t.Lieferadresse kunden.Straße clienti.indirizzo leerlingen.straatnaam t.direccion_cliente",
		"pii.identity.full_name": `pacientes.nome_social t.nome_mae t.nm_paciente t.Kundenname t.klantnaam pazienti.nome medewerkers.naam t.name_of_guardian
			tb_aluno_matriculado.nome`,
		"pii.identity.first_name":         "t.prénom t.prenom_enfant t.Vorname t.voornaam t.primer_nombre",
		"pii.identity.last_name":          "candidats.nom t.nom_de_naissance t.NACHNAME t.achternaam t.cognome t.apellido_materno t.lesseelastname",
		"pii.identity.birth_date":         "t.date_de_naissance t.dateofbirth t.Geburtsdatum:date t.geboortedatum t.data_di_nascita t.dt_nasc t.fecha_nacimiento",
		"pii.identity.birth_place":        "t.lieu_naissance t.place_of_birth",
		"pii.government_id.national_id":   "candidats.nir t.nu_cpf t.cpf_responsavel t.bsn t.codice_fiscale t.Sozialversicherungsnummer t.dni t.numero_securite_sociale",
		"pii.demographic.gender":          "t.gender_code t.id_sexo:int t.Geschlecht t.gender_name t.gender_concept_id",
		"pii.demographic.ethnicity":       "students.is_migrant_education_active:boolean students.migrant_status_term students.race_asian t.ethnicity_long_name admissions.race t.raca_cor students.is_hispanic:boolean t.ethnicity_description t.Staatsangehörigkeit",
		"pii.demographic.belief":          "t.religion t.orientação_sexual t.Konfession t.godsdienst employees.is_union_member",
		"pii.demographic.criminal_record": "t.criminal_record applicants.has_felony",
		"health.diagnosis":                "students.has_disability:boolean t.primary_diagnosis_code pacientes.tipo_deficiencia mitarbeiter.schwerbehindert patients.hiv_status",
		"secret.password":                 "t.hashed_password t.contraseña t.wachtwoord t.mot_de_passe",
		"": `t.nombre_eleves t.nombre_produits t.nome_produto t.tipo_telefone t.cpf_valido t.nb_emails t.adresse_entreprise etablissements.adresse t.Firmenname
			t.id_endereco t.hash_cpf t.nir_hash escuelas.telefono filialen.plz t.email_subscribers users.is_disabled t.denom t.token_holder t.no_email
			users.os_name visits.AptNum oauth_clients.name subscribers.email_id:uuid ad_reports.campaign_token road_segments.from_street store_addresses.street
			genders.gender icd_codes.icd_code schools.pct_hispanic t.parent_name users.genre_name t.cost_per_email t.pay_by_gender t.taille_selon_dni users.ever_mobile t.autorisee t.session_key
			alunos.idioma_domicilio sedi.indirizzo claims.diagnosis_code_type claims.billing_tin population.sex users.email_id web_sessions.session_id t.formation_cpf t.cpf_unused_reason t.entreprise_adresse_admin clients.adresse_en_zone_rurale`,
	} {
		for entry := range strings.FieldsSeq(columns) {
			name, dataType, _ := strings.Cut(entry, ":")
			table, column, _ := strings.Cut(name, ".")
			if got, _ := Unreviewed(&resolver.Table{Name: table}, resolver.Column{Name: column, Type: dataType}); got != want {
				t.Errorf("%s: got %q, want %q", entry, got, want)
			}
		}
	}
}

// Each case guesses the first column of its table.
func TestContext(t *testing.T) {
	for _, c := range []struct {
		table, columns, aboutTable, aboutColumn string
		want                                    Guess
	}{
		{table: "t", columns: "ssn", want: Guess{"pii.government_id.national_id", High, "its name"}},
		{table: "patients", columns: "address", want: Guess{address, High, "its name and its table's"}},
		{table: "t", columns: "address", want: Guess{address, Medium, "its name"}},
		{table: "t", columns: "address dob", want: Guess{address, High, "its name, beside dob"}},
		{table: "t", columns: "address patient_id", want: Guess{address, Medium, "its name, beside patient_id"}},
		{table: "t", columns: "address siret", want: Guess{address, Low, "its name, but beside siret it may be an organisation's"}},
		{table: "t", columns: "address id depth width height created_by_user_id", want: Guess{address, Low, "its name, but nothing in its table is about a person"}},
		{table: "venues", columns: "address"},
		{table: "suppliers", columns: "phone last_name", want: Guess{"pii.contact.phone", Medium, "its name, beside last_name"}},
		{table: "suppliers", columns: "phone contact_last_name"},
		{table: "t", columns: "from_address tx_hash"},
		{table: "t", columns: "name birth_date", want: Guess{fullName, Medium, "its name, beside birth_date"}},
		{table: "t", columns: "name user_id"},
		{table: "t", columns: "race patient_id", want: Guess{"pii.demographic.ethnicity", Medium, "its name, beside patient_id"}},
		{table: "t", columns: "gender population", want: Guess{gender, Low, "its name, but beside population it may describe a group"}},
		{table: "t", columns: "name", aboutTable: "One row for each school employee.", want: Guess{fullName, Medium, "its name and its table's description"}},
		{table: "t", columns: "name", aboutTable: "Each is an individual download."},
		{table: "students", columns: "mail_address mail_city", want: Guess{address, High, "its name and its table's"}},
		{table: "t", columns: "address", aboutTable: "All public libraries", want: Guess{address, Low, "its name, but its table's description speaks of no person"}},
		{table: "t", columns: "address", aboutColumn: "The address of the clinic", want: Guess{address, Low, "its name, but its description speaks of no person"}},
		{table: "t", columns: "address", aboutColumn: "Where the patient lives", want: Guess{address, High, "its name and its description"}},
		{table: "t", columns: "f17", aboutColumn: "The member's date of birth, as text", want: Guess{"pii.identity.birth_date", Medium, "its description"}},
		{table: "t", columns: "f17", aboutColumn: "Whether the member gave a date of birth"},
	} {
		table := &resolver.Table{Name: c.table, Description: c.aboutTable}
		for name := range strings.FieldsSeq(c.columns) {
			table.Columns = append(table.Columns, resolver.Column{Name: name})
		}
		table.Columns[0].Description = c.aboutColumn
		if got := For(table).Guess(table.Columns[0]); got != c.want {
			t.Errorf("%s(%s) %s%s: got %v, want %v", c.table, c.columns, c.aboutTable, c.aboutColumn, got, c.want)
		}
	}
}

func TestIsEncrypted(t *testing.T) {
	for columns, want := range map[string]bool{
		"email_enc": true, "EncryptedSSN": true, "ssn_ciphertext": true, "email:bytea": true, "email email_iv": true, "email:varbinary(99) email_hash": true,
		"email": false, "email email_hash": false, "email:varbinary(99)": false, "enc_patient_email": false, "unencrypted_email": false,
		"email_not_encrypted": false, "decrypted_email": false, "encrypted_password": false, "ip_address:bytea": false,
	} {
		table := &resolver.Table{Name: "users"}
		for entry := range strings.FieldsSeq(columns) {
			name, dataType, _ := strings.Cut(entry, ":")
			table.Columns = append(table.Columns, resolver.Column{Name: name, Type: dataType})
		}
		column := table.Columns[0]
		if got := IsEncrypted(table, column, For(table).Guess(column).Class); got != want {
			t.Errorf("%s: got %v", columns, got)
		}
		if want && !slices.ContainsFunc(table.Columns, HintsAtCipher) {
			t.Errorf("%s: the quick test misses it", columns)
		}
	}
}

// A phrase that the splitter takes apart in another way than it is listed could never match.
func TestEveryPhraseMatchesItself(t *testing.T) {
	l := vocabulary()
	for _, name := range languageFiles {
		text, err := wordFiles.ReadFile("words/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		class := ""
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if heading, ok := strings.CutPrefix(line, "["); ok {
				class, _, _ = strings.Cut(heading, " ")
				if !strings.Contains(class, ".") || strings.Contains(heading, " in ") {
					class = ""
				}
				continue
			}
			for phrase := range strings.SplitSeq(line, ", ") {
				if m, ok := l.match(l.split(phrase)); class != "" && phrase != "" && (!ok || m.class.ID != class) {
					t.Errorf("%s: %q does not give %s", name, phrase, class)
				}
			}
		}
	}
}

func BenchmarkFirstGuess(b *testing.B) {
	for b.Loop() {
		readLexicon().split("customer_email")
	}
}

func TestEveryClassIsDocumented(t *testing.T) {
	page, err := os.ReadFile(testenv.Root("docs", "classification.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range Taxonomy() {
		if row := "| `" + c.ID + "` | " + c.Description + " | " + c.Sensitivity + " |"; !strings.Contains(string(page), row) {
			t.Errorf("docs/classification.md lacks the row\n%s", row)
		}
	}
}
