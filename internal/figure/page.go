package figure

import (
	"bytes"
	_ "embed"
	"html/template"

	"github.com/ommatid/ommatid/internal/build"
)

// Page is a web page that needs no other file and no network. All its strings are plain text.
type Page struct {
	Title, Lead string
	// Simulated puts a banner on the page and a stamp on each figure.
	Simulated bool
	// Warnings stand at the top, before the numbers that they qualify.
	Warnings []string
	Facts    []Fact
	Sections []Section
	// Attachments are further files, which the page links to.
	Attachments []File
}

// Fact is a headline number.
type Fact struct{ Label, Value, Note string }

// Section is a heading and what stands under it, in the order of the fields.
type Section struct {
	Title      string
	Paragraphs []string
	// Table's first row holds its headings.
	Table   [][]string
	Figures []Figure
}

// File is a named file's content.
type File struct {
	Name    string
	Content []byte
}

// Files returns the figure's picture and its numbers.
func (f *Figure) Files() (svg, csv File) {
	return File{f.Name + ".svg", f.SVG()}, File{f.Name + ".csv", f.CSV()}
}

//go:embed page.html
var pageHTML string

const indexName = "index.html"

// files returns everything that is published, the page itself last.
func (p *Page) files(generator string) ([]File, error) {
	files := append([]File(nil), p.Attachments...)
	page, err := template.New(indexName).Funcs(template.FuncMap{
		"generator": func() string { return generator },
		"version":   build.Version,
		"picture": func(f Figure) template.HTML {
			f.Simulated = f.Simulated || p.Simulated
			svg, csv := f.Files()
			files = append(files, svg, csv)
			return template.HTML(svg.Content) // its text is escaped already
		},
	}).Parse(pageHTML)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	if err := page.Execute(&html, p); err != nil {
		return nil, err
	}
	return append(files, File{indexName, bytes.ToValidUTF8(html.Bytes(), []byte("\uFFFD"))}), nil // a file's name may be any bytes
}
