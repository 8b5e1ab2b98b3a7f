package detect

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestAnAliasInSharedConfigurationNamesAPackage(t *testing.T) {
	for _, c := range []struct{ file, text, mention string }{
		{"tsconfig.base.json", `{"compilerOptions": {"paths": { // shared
			"@money": ["packages/lib/src/index.ts"]}}}`, `"@money"`},
		{"tsconfig.json", `{"compilerOptions": {"paths": {"~/x": ["x"], "@money/*": [
			"./packages/lib/src/*"]}}}`, `'@money/`},
		{"tsconfig.json", `{"compilerOptions": {"paths": {"@acme/*": ["packages/*/src"]}}}`, `"@acme/lib"`},
		{"jsconfig.json", `{"compilerOptions": {"baseUrl": "packages", "paths": {"money": ["lib/src"]}}}`, `"money"`},
		{"vite.config.ts", `export default {resolve: {alias: {money: path.resolve(__dirname, 'packages/lib')}}}`, `'money'`},
		{"vite.config.ts", `export default {resolve: {alias: [{find: '@money', replacement: './packages/lib/src'}]}}`, `'@money/`},
		{"tsconfig.json", `{"compilerOptions": {"paths": {"@/*": ["./*"]}}}`, `"@/packages/lib/`},
		{"tsconfig.json", `{"compilerOptions": {"paths": {"@money": ["vendor/money", "packages/lib/src"]}}}`, `"@money"`},
		{"vite.config.ts", `export default {resolve: {alias: {'~': path.resolve(__dirname, '.')}}}`, `'~/packages/lib/`},
		{"webpack.config.js", `module.exports = {resolve: {alias: {money: path.join(__dirname, 'packages', 'lib'), 'x': 'y'}}}`, `'money'`},
		{"vite.config.ts", "export default {resolve: {alias: {money: `${__dirname}/packages/lib/src`}}}", "`money/"},
		{"vite.config.ts", "export default {resolve: {alias: {money: path.resolve(__dirname, `packages/lib`)}}}", "`money`"},
		{"jest.config.js", `module.exports = {moduleNameMapper: {'^@money/(.*)$': '<rootDir>/packages/lib/src/$1'}}`, `'@money/`},
	} {
		members, err := Members(fstest.MapFS{
			"package.json":              {Data: []byte(`{"workspaces": ["packages/*"]}`)},
			"packages/app/package.json": {Data: []byte(`{"name": "app"}`)},
			"packages/lib/package.json": {Data: []byte(`{"name": "lib"}`)},
			c.file:                      {Data: []byte(c.text)},
		}, "")
		if err != nil {
			t.Fatal(err)
		}
		if members[0].Opaque {
			t.Errorf("%s is taken to be worked out", c.text)
		}
		if app, lib := members[0].Mentions(), members[1].Mentions(); slices.Contains(app, c.mention) || !slices.Contains(lib, c.mention) {
			t.Errorf("%s: %s should name lib alone; app is %q and lib is %q", c.text, c.mention, app, lib)
		}
	}
}

func TestAliasesThatAreWorkedOutAreNoticed(t *testing.T) {
	for code, want := range map[string]bool{
		"export default {resolve: {alias: {money: `${root}/lib`}}}":       true,
		"export default {resolve: {alias: {money: resolve(top, 'lib')}}}": true,
		"export default {resolve: {alias: {money: top + '/lib'}}}":        true,
		"export default {resolve: {alias: {[name]: './lib'}}}":            true,
		"export default {resolve: {alias: {a: './a', ...shared}}}":        true,
		"export default {resolve: {alias: [{find: /^@/, replacement}]}}":  true,
		"export default {resolve: {alias}}":                               true,
		"module.exports = {moduleNameMapper: fromPaths(paths)}":           true,
		"config.resolve.alias.money = lib":                                true,

		"export default {resolve: {alias: {'@': fileURLToPath(new URL('./src', import.meta.url))}}, root}": false,
		"// no alias here\nexport default {include: ['src/**/*.ts'], root}":                                false,
	} {
		if got := computesAliases(code); got != want {
			t.Errorf("%s: got %t", code, got)
		}
	}
}
