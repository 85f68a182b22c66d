package rule

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// asciiLabel returns one label of a host as DNS spells it (RFC 3492). The idna
// package would do the same, at the price of its Unicode tables.
func asciiLabel(label string) string {
	const base, longestLabel, digits = 36, 63, "abcdefghijklmnopqrstuvwxyz0123456789"
	runes := []rune(label)
	if len(runes) == len(label) || len(runes) > longestLabel || strings.Contains(label, "*") {
		return label
	}
	var out []byte
	for _, r := range runes {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
		}
	}
	basic := len(out)
	if basic > 0 {
		out = append(out, '-')
	}
	done, next, delta, bias := basic, rune(utf8.RuneSelf), 0, 72
	for _, code := range slices.Compact(slices.Sorted(slices.Values(runes))[basic:]) {
		delta += int(code-next) * (done + 1)
		for _, r := range runes {
			if r < code {
				delta++
			}
			if r != code {
				continue
			}
			rest := delta
			for k := base; ; k += base {
				threshold := min(max(k-bias, 1), 26)
				if rest < threshold {
					break
				}
				out = append(out, digits[threshold+(rest-threshold)%(base-threshold)])
				rest = (rest - threshold) / (base - threshold)
			}
			out = append(out, digits[rest])
			bias, delta, done = adaptBias(delta, done+1, done == basic), 0, done+1
		}
		delta, next = delta+1, code+1
	}
	return "xn--" + string(out)
}

func adaptBias(delta, count int, first bool) int {
	if first {
		delta /= 700
	} else {
		delta /= 2
	}
	delta += delta / count
	bias := 0
	for ; delta > 455; bias += 36 {
		delta /= 35
	}
	return bias + 36*delta/(delta+38)
}
