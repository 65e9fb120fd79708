package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const testTag = "localhost/program:test"

// executable returns the headers of a program with one segment.
func executable(t *testing.T, machine elf.Machine, segment elf.ProgType) []byte {
	t.Helper()
	header := elf.Header64{Machine: uint16(machine), Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	content, err := binary.Append(nil, binary.LittleEndian, struct {
		Header  elf.Header64
		Segment elf.Prog64
	}{header, elf.Prog64{Type: uint32(segment)}})
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func packed(t *testing.T, content []byte, mode os.FileMode) (output string, err error) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program, content, mode); err != nil {
		t.Fatal(err)
	}
	return program + ".tar", pack(program, testTag, program+".tar")
}

func TestImageDescribesItsProgram(t *testing.T) {
	for machine, architecture := range map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"} {
		output, err := packed(t, executable(t, machine, elf.PT_LOAD), 0o755)
		if err != nil {
			t.Fatal(err)
		}
		image, err := tarball.ImageFromPath(output, nil)
		if err != nil {
			t.Fatal(err)
		}
		config, err := image.ConfigFile()
		if err != nil {
			t.Fatal(err)
		}
		if config.Architecture != architecture || !slices.Equal(config.Config.Entrypoint, []string{"/bin/program"}) || config.Created.Unix() > 0 {
			t.Errorf("got %+v, want an undated %s image that runs /bin/program", config, architecture)
		}
	}
}

func TestSameProgramGivesSameBytes(t *testing.T) {
	var tarballs [2][]byte
	for i, mode := range []os.FileMode{0o755, 0o600} {
		output, err := packed(t, executable(t, elf.EM_X86_64, elf.PT_LOAD), mode)
		if err != nil {
			t.Fatal(err)
		}
		if tarballs[i], err = os.ReadFile(output); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(tarballs[0], tarballs[1]) {
		t.Error("the tarballs differ")
	}
}

func TestProgramThatCannotStartIsRefused(t *testing.T) {
	for cause, content := range map[string][]byte{
		"not a Linux program": []byte("#!/bin/sh\n"),
		"dynamically linked":  executable(t, elf.EM_X86_64, elf.PT_INTERP),
		"not amd64 or arm64":  executable(t, elf.EM_RISCV, elf.PT_LOAD),
	} {
		if _, err := packed(t, content, 0o755); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}
