package eval

import (
	"net/url"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// documentationSites are fetched without a rule. An entry with a path covers only what is below it.
const documentationSites = " agentskills.io angular.io asp.net blazor.net bun.sh claude.com/docs cloud.google.com code.claude.com cypress.io d3js.org" +
	" dev.mysql.com devcenter.heroku.com developer.android.com developer.apple.com developer.mozilla.org doc.rust-lang.org" +
	" docs.aws.amazon.com docs.djangoproject.com docs.flutter.dev docs.getdbt.com docs.netlify.com docs.oracle.com" +
	" docs.python.org docs.spring.io docs.stripe.com docs.swift.org docs.unity.com docs.unrealengine.com dotnet.microsoft.com" +
	" en.cppreference.com expressjs.com fastapi.tiangolo.com flask.palletsprojects.com getbootstrap.com git-scm.com" +
	" github.com/anthropics go.dev/doc go.dev/ref gradle.org graphql.org hibernate.org httpd.apache.org huggingface.co/docs" +
	" jestjs.io jquery.com jupyter.org keras.io kotlinlang.org kubernetes.io laravel.com learn.microsoft.com matplotlib.org" +
	" maven.apache.org modelcontextprotocol.io nextjs.org nginx.org nodejs.org numpy.org pandas.pydata.org platform.claude.com" +
	" prisma.io pytorch.org react.dev reactnative.dev reactrouter.com redis.io redux.js.org requests.readthedocs.io" +
	" ruby-doc.org scikit-learn.org selenium.dev spark.apache.org symfony.com tailwindcss.com threejs.org tomcat.apache.org" +
	" vercel.com/docs vuejs.org webpack.js.org wordpress.org/documentation www.ansible.com www.docker.com www.kaggle.com/docs" +
	" www.mongodb.com www.php.net www.postgresql.org www.sqlite.org www.tensorflow.org www.terraform.io www.typescriptlang.org "

func (e *Evaluator) webFetch(p *part, address string) {
	host := rule.HostOf(address)
	near := e.index().hosts.matching(reverseLabels(host))
	p.matches = append(p.matches, collect.Where(near, func(r *ListedRule) bool { return r.Host.Match(host) })...)
	otherwise := asked(noRule)
	if isDocumentation(address) {
		otherwise = allowed("the client pre-approves this documentation site")
	}
	p.ruling = p.matches.decide(otherwise)
}

func isDocumentation(address string) bool {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	folder, _, _ := strings.Cut(path.Clean("/" + parsed.Path)[1:], "/")
	return wordlist.Has(documentationSites, host) || wordlist.Has(documentationSites, host+"/"+folder)
}
