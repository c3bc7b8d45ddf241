// Package library reads the names of Python and npm libraries, and versions.
//
// A requirement comes from a skill and ends up before an installer, so only a
// name with versions is accepted: never an option, an address or a path.
package library

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/svm/svm/internal/vocab"
)

// Kind says which language's library something is.
type Kind string

// The kinds.
const (
	Python Kind = "python"
	Node   Kind = "node"
)

// Requirement is a library with the versions that will do.
type Requirement struct {
	Kind     Kind
	Name     string // for Python, normalised as PEP 503 says
	Extras   string // Python: "[a,b]"
	Versions string // empty for any
	Marker   string // Python: the condition after ";"
}

var pythonSyntax = sync.OnceValue(func() *regexp.Regexp {
	const clause = `(?:===?|~=|!=|<=?|>=?) *[0-9][0-9A-Za-z.*+!-]*`
	return regexp.MustCompile(`^([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?) *(\[[\w., -]*\])? *\(?((?:` + clause + `(?: *, *` + clause + `)*)?)\)? *(?:; *([\w .'"<>=!~()*]+))?$`)
})

var nodeSyntax = vocab.Pattern(`^((?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*)(?:@([0-9A-Za-z*^~<>=][0-9A-Za-z*^~<>=|.+ -]*))?$`)

// isArchive reports whether an installer would take a name for a local file.
func isArchive(name string) bool {
	for suffix := range strings.FieldsSeq(".whl .zip .tar .tgz .tbz .txz .tlz .gz .bz2 .xz .zst .lz .lzma .txt") {
		if strings.HasSuffix(strings.ToLower(name), suffix) {
			return true
		}
	}
	return false
}

// Parse reads a PEP 508 requirement or an npm specification such as "docx@^9".
func Parse(kind Kind, text string) (Requirement, bool) {
	text = strings.TrimSpace(text)
	if kind == Node {
		m := nodeSyntax().FindStringSubmatch(text)
		if m == nil || isArchive(m[1]) || isArchive(m[2]) {
			return Requirement{}, false
		}
		return Requirement{Kind: Node, Name: m[1], Versions: m[2]}, true
	}
	m := pythonSyntax().FindStringSubmatch(text)
	if m == nil || isArchive(m[1]) || isArchive(m[3]) || strings.Contains(m[4], " -") {
		return Requirement{}, false
	}
	name := strings.Join(strings.FieldsFunc(strings.ToLower(m[1]), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
	return Requirement{Python, name, strings.ReplaceAll(m[2], " ", ""), strings.ReplaceAll(m[3], " ", ""), strings.TrimSpace(m[4])}, true
}

func (r Requirement) String() string {
	switch {
	case r.Kind == Node && r.Versions != "":
		return r.Name + "@" + r.Versions
	case r.Marker != "":
		return r.Name + r.Extras + r.Versions + "; " + r.Marker
	}
	return r.Name + r.Extras + r.Versions
}

// distributions lists, for each module that is not named like its distribution,
// the distributions that provide it. The first is the one to install.
const distributions = " Bio=biopython Crypto=pycryptodome Cryptodome=pycryptodomex OpenSSL=pyopenssl PIL=pillow " +
	"Xlib=python-xlib attr=attrs barcode=python-barcode bs4=beautifulsoup4 cairo=pycairo camelot=camelot-py " +
	"cv2=opencv-python-headless,opencv-python,opencv-contrib-python dateutil=python-dateutil discord=discord-py " +
	"dns=dnspython docx=python-docx dotenv=python-dotenv ebooklib=ebooklib faiss=faiss-cpu,faiss-gpu ffmpeg=ffmpeg-python " +
	"fitz=pymupdf fpdf=fpdf2,fpdf frontmatter=python-frontmatter gi=pygobject git=gitpython github=pygithub " +
	"gitlab=python-gitlab google.auth=google-auth google.genai=google-genai google.generativeai=google-generativeai " +
	"google.oauth2=google-auth google.protobuf=protobuf googleapiclient=google-api-python-client grpc=grpcio " +
	"jose=python-jose jwt=pyjwt kafka=kafka-python magic=python-magic mpl_toolkits=matplotlib MySQLdb=mysqlclient " +
	"nacl=pynacl odf=odfpy pdfminer=pdfminer-six pkg_resources=setuptools pptx=python-pptx " +
	"psycopg2=psycopg2-binary,psycopg2 pylab=matplotlib readability=readability-lxml ruamel.yaml=ruamel-yaml " +
	"serial=pyserial skbio=scikit-bio skimage=scikit-image sklearn=scikit-learn sksurv=scikit-survival " +
	"slugify=python-slugify speech_recognition=speechrecognition tabula=tabula-py telegram=python-telegram-bot " +
	"umap=umap-learn usb=pyusb websocket=websocket-client whisper=openai-whisper win32com=pywin32 wx=wxpython " +
	"yaml=pyyaml zmq=pyzmq "

// wellKnown are distributions that are named like their modules.
const wellKnown = " aiohttp anthropic boto3 click cryptography defusedxml fastapi flask httpx imageio jinja2 " +
	"jsonschema lxml markdown matplotlib networkx numpy openai openpyxl pandas pdf2image pdfplumber playwright plotly " +
	"polars pydantic pypdf pypdf2 reportlab requests rich scipy seaborn statsmodels sympy torch tqdm transformers typer "

// namespaces are shared by many distributions, so a module's first name says too little.
const namespaces = " azure backports google jaraco mysql opentelemetry ruamel sphinxcontrib zope "

// Providers returns the distributions that may provide a Python module, the
// likeliest first. known is false if that is a guess from the module's name.
func Providers(module string) (names []string, known bool) {
	top, rest, _ := strings.Cut(module, ".")
	second, _, _ := strings.Cut(rest, ".")
	for _, key := range []string{top + "." + second, top} {
		if _, after, ok := strings.Cut(distributions, " "+key+"="); ok {
			return strings.Split(after[:strings.IndexByte(after, ' ')], ","), true
		}
	}
	r, ok := Parse(Python, top)
	if !ok || strings.Contains(namespaces, " "+top+" ") {
		return nil, false
	}
	return []string{r.Name}, strings.Contains(wellKnown, " "+r.Name+" ")
}

// Module returns the module that a Python distribution most likely provides.
func Module(distribution string) string {
	return cmp.Or(modules()[distribution], strings.ReplaceAll(distribution, "-", "_"))
}

var modules = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for entry := range strings.FieldsSeq(distributions) {
		module, names, _ := strings.Cut(entry, "=")
		for name := range strings.SplitSeq(names, ",") {
			if byName[name] == "" && module != "mpl_toolkits" && module != "pylab" {
				byName[name] = module
			}
		}
	}
	return byName
})
