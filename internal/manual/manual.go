// Package manual reads the project's Markdown, so that tests can hold it to what it says.
package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Page is one Markdown file.
type Page struct {
	Path   string
	Blocks []Block
	Links  []Link
	// Anchors holds the fragment that GitHub gives each heading.
	Anchors map[string]bool
}

// Block is a fenced block of code.
type Block struct {
	// Place is FILE:LINE.
	Place    string
	Language string
	Text     string
	// NotRun is set by a line "<!-- not run: REASON -->" before the fence.
	NotRun bool
	// Adjoins tells that no prose lies between this block and the one before.
	Adjoins bool
}

// Link is an inline link or image.
type Link struct {
	Place, Target string
	// Section is the heading that it stands under.
	Section string
}

var (
	fence    = regexp.MustCompile("^( *)```(\\S*)$")
	notRun   = regexp.MustCompile(`^ *<!-- not run: .+ -->$`)
	heading  = regexp.MustCompile(`^#+ (.+)`)
	codeSpan = regexp.MustCompile("`[^`]*`")
	link     = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	unsafe   = regexp.MustCompile(`[^\p{L}\p{N} _-]`)
	fileName = regexp.MustCompile(`^(?:#|//) ([\w./-]+\.\w+)\n`)
)

// ReadAll parses the pages at the top of a checkout and those of its manual, and returns them by path.
func ReadAll(root string) (map[string]*Page, error) {
	pages := map[string]*Page{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, err := fs.Glob(os.DirFS(root), pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			path := filepath.Join(root, name)
			if pages[path], err = Read(path); err != nil {
				return nil, err
			}
		}
	}
	return pages, nil
}

// Read parses a file.
func Read(path string) (*Page, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	page, lines := &Page{Path: path, Anchors: map[string]bool{}}, strings.Split(string(text), "\n")
	next, section := Block{}, ""
	for i := 0; i < len(lines); i++ {
		line, place := lines[i], fmt.Sprintf("%s:%d", path, i+1)
		switch opening := fence.FindStringSubmatch(line); {
		case opening != nil:
			next.Place, next.Language = place, opening[2]
			for i++; i < len(lines) && !fence.MatchString(lines[i]); i++ {
				next.Text += strings.TrimPrefix(lines[i], opening[1]) + "\n"
			}
			if i == len(lines) {
				return nil, fmt.Errorf("%s: the block is never closed", place)
			}
			page.Blocks, next = append(page.Blocks, next), Block{Adjoins: true}
		case notRun.MatchString(line):
			next.NotRun = true
		case line != "":
			next = Block{}
			if title := heading.FindStringSubmatch(line); title != nil {
				section = title[1]
				page.addAnchor(section)
			}
			for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				page.Links = append(page.Links, Link{Place: place, Target: found[1], Section: section})
			}
		}
	}
	return page, nil
}

func (p *Page) addAnchor(title string) {
	base := Anchor(title)
	anchor := base
	for n := 1; p.Anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", base, n)
	}
	p.Anchors[anchor] = true
}

// Anchor is the fragment of the first heading with that title.
func Anchor(title string) string {
	return strings.ReplaceAll(unsafe.ReplaceAllString(strings.ToLower(link.ReplaceAllString(title, "")), ""), " ", "-")
}

// File is the name under which the reader is to save the block, if its first line is a comment that gives one.
func (b Block) File() string {
	if name := fileName.FindStringSubmatch(b.Text); name != nil && b.Language != "sh" {
		return name[1]
	}
	return ""
}
