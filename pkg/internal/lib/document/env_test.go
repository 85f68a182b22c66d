package document

import "testing"

func FuzzEnv(f *testing.F) {
	f.Add("\ufeffexport A=\"x\\\"y\"\rB: 'z' # c\r\nC=`a\nb`\n=\nD")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := ParseEnv(".env", []byte(text))
		if err != nil {
			return
		}
		for _, variable := range doc.Root.Members {
			if key := variable.Key; key.Text != text[key.Start:key.End] || variable.Value.Start < key.End || key.Span.Line < 1 {
				t.Errorf("%q is misplaced: %+v", key.Text, variable.Value)
			}
		}
	})
}
