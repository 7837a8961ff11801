package dsn

import "testing"

func TestMySQLAddressesWithoutAPort(t *testing.T) {
	for address, want := range map[string]string{
		"mysql://u@[::1]/d": "[::1]:3306", "mysql://u@[::1]:7/d": "[::1]:7", "mysql://u@db/d": "db:3306", "mysql://u@db:/d": "db:3306", "mysql:///d": "127.0.0.1:3306",
	} {
		if settings, err := Parse(address); err != nil || settings.MySQL.Addr != want {
			t.Errorf("%s: got %+v, %v; want %s", address, settings.MySQL, err, want)
		}
	}
}
