package github

// Host returns the name of the account's site, such as github.com.
func (a Account) Host() (string, error) {
	api, err := apiURL(a.API)
	if err != nil {
		return "", err
	}
	return webHost(api.Host), nil
}
