// Package classify names the kinds of sensitive data, and guesses which columns hold them.
package classify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Class is a type in the taxonomy.
type Class struct {
	ID, Description string
	// Sensitivity is "confidential" or "restricted".
	Sensitivity string

	// Each field lists, with commas between, the words that a column's name may end in.
	always   string // whatever the table
	personal string // where the column is about a person
	private  string // unless the column is about an organisation, a place or a thing
	// within gives whole names, after the nouns of the tables in which they have this sense: "nouns: names".
	within string
	holds  holding
}

// A holding says which SQL types can hold a class.
type holding uint8

const (
	text holding = 1 << iota
	number
	date
)

// Taxonomy lists the classes that Guess can give.
func Taxonomy() []Class { return slices.Clone(taxonomy[:]) }

// Sensitive reports whether a class is in the taxonomy, or in one of its families of personal data and secrets.
func Sensitive(class string) bool {
	class = strings.ToLower(class)
	family, _, _ := strings.Cut(class, ".")
	return slices.Contains([]string{"pii", "health", "secret", "sensitive"}, family) ||
		slices.ContainsFunc(taxonomy[:], func(c Class) bool { return c.ID == class })
}

// Known reports whether a name is a class of the taxonomy, or a dotted beginning of one.
func Known(name string) bool {
	name = strings.ToLower(name)
	return name == tagged || slices.ContainsFunc(taxonomy[:], func(c Class) bool { return strings.HasPrefix(c.ID+".", name+".") })
}

// Meant returns the class that a name misses by a letter or two, or "". Names further off are a project's own.
func Meant(name string) string {
	if !Known(name) {
		for _, c := range taxonomy {
			if levenshtein.ComputeDistance(strings.ToLower(name), c.ID) <= 2 {
				return c.ID
			}
		}
	}
	return ""
}

// Misspelt words what Meant finds, or returns "".
func Misspelt(name string) string {
	meant := Meant(name)
	if meant == "" {
		return ""
	}
	return fmt.Sprintf("the class %q is not in the taxonomy, so policies may miss its columns; did you mean %q?", name, meant)
}

const (
	confidential = "confidential"
	restricted   = "restricted"
)

var taxonomy = [...]Class{
	{
		ID: "pii.contact.email", Description: "An email address", Sensitivity: confidential, holds: text,
		private:  "email,e mail,email address,e mail address,email addr,mail address,email id,emails,email addresses,reply to,reply to address,eml,correo,correo electronico,courriel,adresse mail,recipient,recipients",
		personal: "mail", within: "email mail message: from,to,sent from,sent to,reply to,cc,bcc,sender,from address,to address; email: address",
	},
	{
		ID: "pii.contact.phone", Description: "A telephone or fax number", Sensitivity: confidential, holds: text | number,
		always: "msisdn,cellphone,cell phone,mobile phone,home phone",
		private: "phone,telephone,tel,fax,phones,mobile number,mobile no,cell number,contact number,contact no,whatsapp,tele,phn,mob no,landline," +
			"telefon,telefono,telefone,celular,gsm,telepon,telp,no hp,nomor hp",
		personal: "mobile,cell,mob,pager",
		within:   "phone telephone telefono fax: number,numero; patient customer employee student member doctor user: contact; sms call: from,to",
	},
	{
		ID: "pii.contact.address", Description: "A street address", Sensitivity: confidential, holds: text,
		always:   "home address",
		personal: "residence",
		private:  "address,addr,street,street name,street number,house number,house no,address line,street line,apartment,apt,po box,street address,addr line,strasse,adresse,direccion,domicilio,endereco,logradouro,indirizzo,alamat",
		within:   "address: line,content",
	},
	{
		ID: "pii.contact.postal_code", Description: "The postal code of a person's address", Sensitivity: confidential, holds: text | number,
		private: "zip,zip code,postal code,post code,postal,zip cd,postal cd,plz,codigo postal,code postal,cep,kode pos,pincode",
	},
	{
		ID: "pii.identity.full_name", Description: "A person's name", Sensitivity: confidential, holds: text,
		always:   "maiden name,card holder,card holder name,name on card,account holder,account holder name,contact person,real name,birth name,next of kin,next kin,emergency contact,nama lengkap,nombre completo,nome completo",
		private:  "full name,full nm,reply to name",
		within:   "email mail message: to name,from name; address: name",
		personal: "name,nm,display name,legal name,preferred name,nama,nombre,nome",
	},
	{
		ID: "pii.identity.first_name", Description: "A first or middle name", Sensitivity: confidential, holds: text,
		always: "first name,given name,forename,fname,middle name,mname,name first,name middle,first nm,given names,middle initial,vorname,prenom,nombres", personal: "nickname,nick name",
		within: "patient person people customer user employee contact member: first,middle",
	},
	{
		ID: "pii.identity.last_name", Description: "A family name", Sensitivity: confidential, holds: text,
		always:  "last name,surname,lname,sname,name last,last nm,second name,nachname,apellido,apellidos,apellido paterno,apellido materno,cognome,sobrenome",
		private: "family name", personal: "nom",
		within: "patient person people customer user employee contact member: last,maiden",
	},
	{
		ID: "pii.identity.username", Description: "A login or handle", Sensitivity: confidential, holds: text,
		always: "user name,login name,screen name,user login", personal: "login,login id,handle,twitter,facebook,linkedin,instagram,skype,telegram,pseudo," +
			"apple id,discord id,facebook id,fb id,github id,google id,linkedin id,telegram id,twitter id,wechat",
		within: "account credential: login,encrypted login",
	},
	{
		ID: "pii.identity.birth_date", Description: "A date of birth, or a part of one", Sensitivity: confidential, holds: text | number | date,
		always: "birth date,date of birth,dob,birth day,birth year,birth month,year of birth,birth dt,born on,born at,date birth,birth datetime,bday,birth month year,month of birth,day of birth," +
			"geburtsdatum,fecha nacimiento,fecha de nacimiento,date naissance,date de naissance,data nascimento,tanggal lahir,tgl lahir",
	},
	{
		ID: "pii.government_id.national_id", Description: "A social security or national identity number", Sensitivity: restricted, holds: text | number,
		always: "ssn,social security,national id,national insurance,social insurance,national identification,nino,aadhaar,cpf,id card,identity card,government id,id document number,personal identification number," +
			"personal id,identity number,identity document,aadhar,cedula,cnic,curp,dni,documento identidad,ktp,nik,nric,pesel",
		personal: "sin,ss,nid,nic,nin,id number,id no",
	},
	{
		ID: "pii.government_id.passport", Description: "A passport number", Sensitivity: restricted, holds: text | number,
		always: "passport",
	},
	{
		ID: "pii.government_id.drivers_license", Description: "A driving licence number", Sensitivity: restricted, holds: text | number,
		always: "drivers license,driver license,drivers licence,driver licence,driving licence,driving license",
	},
	{
		ID: "pii.government_id.tax_id", Description: "A person's tax number", Sensitivity: restricted, holds: text,
		always: "taxpayer id,itin", personal: "tax id,tax number,tin,pan number,pan no,npwp,rfc,nif",
	},
	{
		ID: "pii.demographic.gender", Description: "Sex or gender", Sensitivity: confidential, holds: text | number,
		private: "gender,sex,gender identity,sexe,sexo,geschlecht,jenis kelamin", personal: "genero",
	},
	{
		ID: "pii.demographic.marital_status", Description: "Marital status", Sensitivity: confidential, holds: text | number,
		private: "marital status,marital,civil status,estado civil",
	},
	{
		ID: "pii.demographic.ethnicity", Description: "Race, ethnicity or nationality", Sensitivity: restricted, holds: text,
		private: "ethnicity,ethnic group,ethnic origin,ethnic type", personal: "race,nationality,citizenship",
	},
	{
		ID: "pii.demographic.belief", Description: "Religion, politics or sexual orientation", Sensitivity: restricted, holds: text,
		private: "religion,sexual orientation,political affiliation,agama",
	},
	{
		ID: "pii.location.coordinates", Description: "Where a person is or lives", Sensitivity: confidential, holds: text | number,
		personal: "latitude,longitude,lat,lng,lon,geolocation",
	},
	{
		ID: "technical.ip_address", Description: "A client's IP address", Sensitivity: confidential, holds: text | number,
		private: "ip,ip address,ip addr,ips,ipv,remote addr,remote address,client addr",
	},
	{
		ID: "technical.device_id", Description: "A device or advertising identifier", Sensitivity: confidential, holds: text,
		always: "imei,idfa,idfv,gaid,advertising id,device id,device fingerprint,device token,push token,udid,fcm token,apns token", private: "mac address",
		within: "session device: fingerprint; device: token,key,identifier",
	},
	{
		ID: "financial.credit_card", Description: "A payment card's number or security code", Sensitivity: restricted, holds: text | number,
		always: "credit card,debit card,cc number,cc num,cvv,cvc,card security code,card pan,card last,cc last,last four", private: "card number,card no,card num,card token",
		within: "card: number,pan,last digits,last four,last",
	},
	{
		ID: "financial.bank_account", Description: "A bank account's number", Sensitivity: restricted, holds: text | number,
		always: "iban,bank account,bank acct,routing number,bank ac,sort code,clabe,rekening",
		within: "bank employee beneficiary payee payout: account number,account no",
	},
	{
		ID: "financial.salary", Description: "A person's pay or income", Sensitivity: confidential, holds: text | number,
		private: "salary,wage,base pay,gross pay,net pay,hourly wage,monthly pay,annual pay,household income,gaji,salaire,salario,sueldo", personal: "income,compensation,pay rate,hourly rate,bonus,pay",
		within: "salarie salary payroll payslip wage: amount,gross,net",
	},
	{
		ID: "health.diagnosis", Description: "A diagnosis or medical condition", Sensitivity: restricted, holds: text,
		private: "diagnosis,diagnosis code,diagnosis description,icd code,medical condition,medical history,allergies,blood type,blood group,clinical notes,diagnoses,allergy,medical notes,medical comment,chief complaint,symptoms," +
			"chronic conditions,disease code,disease name,family history,health condition,health conditions,illness,medical conditions,surgeries,surgical history",
		personal: "disability,disability status,disease",
		within:   "allergie diagnose diagnosis: code,description,allergen,reaction",
	},
	{
		ID: "health.medication", Description: "A person's medication", Sensitivity: restricted, holds: text,
		always:   "current medication,current medications",
		personal: "medication,medications,medication name,prescription,drug,drug name",
		within:   "medication prescription: code,description,drug,drug name",
	},
	{
		ID: "health.record_number", Description: "A medical record or health insurance number", Sensitivity: restricted, holds: text | number,
		always: "mrn,medical record number,nhs number,medicare number,medicaid number,medicare id,medicaid id,health insurance number,insurance number,insurance no",
		within: "patient: card number,card no,membership number,policy number",
	},
	{
		ID: "secret.password", Description: "A password, its hash or its salt", Sensitivity: restricted, holds: text,
		always: "password,passwd,pwd,passphrase,passcode,password hash,password digest,password salt,pass hash,pwd hash,security answer,recovery codes,backup codes,otp,totp seed,otp seed,otp key,totp key,twofa key,mfa key,psalt," +
			"otp code,two factor code,contrasena,mdp,mot de passe,passwort,senha",
		personal: "pass,salt,pin",
		within:   "account credential server host hosting connection login: pass,salt; otp verification: code",
	},
	{
		ID: "secret.token", Description: "A token, key or other credential", Sensitivity: restricted, holds: text,
		always: "secret,api key,secret key,private key,access key,encryption key,signing key,auth key,session key,credentials,token,token digest,token hash,jwt," +
			"access hash,license key,licence key,activation key,activation code,verification code,reset key,reset code,reset hash,recovery code,login key,remember key,session cookie,auth cookie," +
			"app key,consumer key,maps key,server key,webhook key",
		within: "session: id,sid,session id,session key; reset: hash,code,key; code: authorization code; invitation invite: code; key: hashed key,key hash,key digest; subscription: auth",
	},
}
