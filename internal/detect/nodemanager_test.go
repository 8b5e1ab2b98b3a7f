package detect

import (
	"fmt"
	"testing"
	"testing/fstest"
)

func TestAnInstallDependsOnWhatItWorksIn(t *testing.T) {
	found, err := Project(fstest.MapFS{
		"package.json":         {Data: []byte(`{"scripts": {"test": "jest", "postinstall": "patch-package"}}`)},
		"prisma/schema.prisma": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(found.Setup[0].Inputs); got != "[package.json patches/*.patch prisma/**/*.prisma]" {
		t.Errorf("its inputs are %s", got)
	}
}
