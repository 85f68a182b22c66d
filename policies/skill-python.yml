# What Python's libraries do. The fields are described in pkg/internal/code/scan/library.go.
aliases:
  builtins: ""
  __builtins__: ""
  posixpath: os.path
  ntpath: os.path
  os.environb: os.environ
  requests.api: requests
  requests.sessions: requests
  requests.Session(): requests
  requests.session(): requests
  curl_cffi.requests: requests
  niquests: requests
  cloudscraper.create_scraper(): requests
  six.moves.urllib: urllib
  urllib2: urllib.request
  urllib.request.build_opener().open: urllib.request.urlopen
  urllib3.PoolManager(): urllib3
  httplib: http.client
  anyio.Path: pathlib.Path
  aiofiles.os: os
  pd: pandas
  np: numpy
  pymupdf: fitz
  PyPDF2: pypdf
  imageio.v2: imageio
  imageio.v3: imageio
  moviepy.editor: moviepy
  mcp.client.stdio: mcp
  fastmcp.client: fastmcp
  fastmcp.transports: fastmcp

environments: os.environ
copiers: dict copy.copy copy.deepcopy os.environ.copy

command_line: {sys.argv: 1}

# A function that is not listed counts as reading a credential or memory file that it is given, if its name starts so.
readers: load read open upload from_

constants:
  __file__: "{file}"
  os.sep: /
  os.path.sep: /
  os.curdir: .
  os.pardir: ..
  os.devnull: /dev/null
  sys.stdin: /dev/stdin
  sys.stdout: /dev/stdout
  sys.stderr: /dev/stderr
  sys.executable: python
  os.O_RDONLY: r
  os.O_WRONLY: w
  os.O_RDWR: +
  os.O_CREAT: w
  os.O_APPEND: w

properties:
  - {names: pathlib.Path().parent, returns: dirname, of: self, type: pathlib.Path()}
  - {names: pathlib.Path().parents, returns: parents, of: self, type: pathlib.Path()}
  - {names: pathlib.Path().name, returns: basename, of: self}

calls:
  # Values
  - {names: "__import__ importlib.import_module", returns: module, of: 0 name}
  - {names: getattr, returns: attribute}
  - {names: "str list tuple set sorted reversed iter shlex.quote os.{fspath,fsdecode,fsencode} os.path.{expanduser,abspath,realpath,normpath}", returns: same, of: 0 path}
  - {names: os.path.expandvars, returns: expand, of: 0 path}
  - {names: shlex.split, returns: split, of: 0 s}
  - {names: shlex.join, returns: words, of: "0"}
  - {names: os.path.join, returns: resolve}
  - {names: os.path.dirname, returns: dirname, of: 0 p}
  - {names: os.path.basename, returns: basename, of: 0 p}
  - {names: os.path.splitext, returns: stem, of: 0 p}
  - {names: os.getcwd, returns: same, of: =.}
  - {names: tempfile.gettempdir, returns: same, of: =/tmp}
  - {names: shutil.which, returns: same, of: 0 cmd}
  - {names: urllib.parse.urljoin, returns: url, of: 1 url, with: 0 base}
  - {names: "io.{BytesIO,StringIO}", type: handle}
  - {names: "pathlib.{Path,PurePath,PosixPath,PurePosixPath,WindowsPath}", returns: resolve, type: pathlib.Path()}
  - {names: pathlib.Path().joinpath, returns: resolve, of: self, type: pathlib.Path()}
  - {names: pathlib.Path.home, returns: same, of: =~, type: pathlib.Path()}
  - {names: pathlib.Path.cwd, returns: same, of: =., type: pathlib.Path()}
  - {names: "pathlib.Path().{expanduser,resolve,absolute,as_posix}", returns: same, of: self, type: pathlib.Path()}
  - {names: pathlib.Path().with_name, returns: sibling, of: self, with: 0 name, type: pathlib.Path()}
  - {names: pathlib.Path().with_suffix, returns: suffix, of: self, with: 0 suffix, type: pathlib.Path()}

  # Files
  - {names: "open io.{open,FileIO} {codecs,gzip,bz2,lzma,aiofiles,tarfile,wave,os}.open zipfile.ZipFile h5py.File", open: 0 file filename name path, mode: 1 mode flags =r, type: handle}
  - {names: pathlib.Path().open, open: self, mode: 0 mode =r, type: handle}
  - {names: "sqlite3.connect aiosqlite.connect duckdb.connect shelve.open dbm.open", open: 0 database filename, mode: =+}
  - {names: "pathlib.Path().{read_text,read_bytes,walk} *.{read_text,read_bytes}", read: self}
  - {names: "pathlib.Path().{glob,rglob,iterdir} *.{rglob,iterdir}", read: self, returns: entries, of: self, with: 0 pattern =*, type: pathlib.Path()}
  - {names: "pathlib.Path().{write_text,write_bytes,mkdir,touch,chmod,symlink_to,hardlink_to} *.{write_text,write_bytes,mkdir}", write: self}
  - {names: "pathlib.Path().{unlink,rmdir} *.{unlink,rmdir}", delete: self}
  - {names: "pathlib.Path().{rename,replace}", read: self, delete: self, write: 0 target}
  - {names: "os.{listdir,scandir,walk}", read: 0 path top =.}
  - {names: "glob.{glob,iglob}", read: 0 pathname, returns: list, of: 0 pathname}
  - {names: "os.{mkdir,makedirs,chmod,chown,truncate,utime,mkfifo} shutil.{chown,make_archive} logging.FileHandler logging.handlers.{Rotating,TimedRotating}FileHandler", write: 0 path name filename base_name}
  - {names: logging.basicConfig, write: filename}
  - {names: "os.{remove,unlink,rmdir,removedirs} shutil.rmtree send2trash.send2trash", delete: 0 path name}
  - {names: "os.{rename,renames,replace} shutil.move", read: 0 src, delete: 0 src, write: 1 dst}
  - {names: "shutil.{copy,copy2,copyfile,copytree} os.{link,symlink}", read: 0 src, write: 1 dst}
  - {names: shutil.unpack_archive, read: 0 filename, write: 1 extract_dir =.}
  - {names: handle.extractall, write: 0 path =.}
  - {names: "tempfile.{mkdtemp,TemporaryDirectory}", write: dir =/tmp, returns: entry, of: dir =/tmp, with: =*}
  - {names: "tempfile.{mkstemp,TemporaryFile,NamedTemporaryFile}", write: dir =/tmp, type: handle}
  - {names: "fileinput.input linecache.{getline,getlines} configparser.{ConfigParser,RawConfigParser}().read toml.load", read: 0 files filename filenames}
  - names: >-
      pandas.{read_csv,read_excel,read_json,read_parquet,read_pickle,read_table,read_feather,read_html,ExcelFile}
      polars.{read,scan}_{csv,parquet,json} numpy.{load,loadtxt,genfromtxt,fromfile} torch.load joblib.load PIL.Image.open
      cv2.imread openpyxl.load_workbook docx.Document pptx.Presentation pypdf.PdfReader pdfplumber.open fitz.open
      xml.etree.ElementTree.parse xml.dom.minidom.parse lxml.etree.parse feedparser.parse
    read: 0 filepath_or_buffer io path file filename fp
  - {names: "numpy.{save,savez,savetxt} cv2.imwrite pandas.ExcelWriter xlsxwriter.Workbook reportlab.pdfgen.canvas.Canvas *.{to_csv,to_excel,to_parquet,to_pickle,savefig}", write: 0 path_or_buf path fname filename}
  - {names: "torch.save joblib.dump", write: 1 f filename}
  - {names: "*.{save,to_json,to_html,to_markdown,to_xml,to_file,export,write_pdf,write_png}", write: "0", guess: true}
  - {names: "*.{screenshot,pdf}", write: path, guess: true}
  - names: >-
      imageio.{imread,imiter,mimread,volread,get_reader} skimage.io.imread tifffile.imread matplotlib.{pyplot,image}.imread
      cv2.VideoCapture soundfile.read librosa.load torchaudio.load scipy.io.{loadmat,wavfile.read} moviepy.{Video,Audio}FileClip
      pydub.AudioSegment.from_{file,mp3,wav,ogg} pdf2image.convert_from_path pikepdf.{,Pdf.}open pdfminer.high_level.extract_text
      pypdfium2.PdfDocument markitdown.MarkItDown().convert xlrd.open_workbook pyarrow.{parquet.read_table,csv.read_csv}
      xarray.open_dataset geopandas.read_file pandas.read_{xml,hdf,orc,fwf,stata} defusedxml.{ElementTree,minidom}.parse
    read: 0 uri fname file path filename
  - names: >-
      imageio.{imwrite,imsave,mimwrite,mimsave,volwrite,get_writer} skimage.io.imsave tifffile.imwrite matplotlib.{pyplot,image}.imsave
      cv2.VideoWriter soundfile.write torchaudio.save scipy.io.{savemat,wavfile.write} numpy.savez_compressed
      reportlab.platypus.{Simple,Base}DocTemplate fpdf.FPDF().output pypdf.Pdf{Writer,Merger}().write
      *.{write_videofile,write_audiofile,write_gif,write_image,write_html,write_csv,write_parquet,to_feather,to_hdf,to_netcdf,tofile,save_pretrained,save_screenshot}
    write: 0 uri fname file path filename name
  - {names: "xml.etree.ElementTree.{ElementTree,parse}().write lxml.etree.{ElementTree,parse}().write", write: 0 file_or_filename file}
  - {names: "pyarrow.parquet.write_table safetensors.torch.save_file torchvision.utils.save_image", write: 1 where filename fp}
  - {names: "cairosvg.svg2{png,pdf,ps}", read: url, write: write_to}
  - {names: "imageio.imopen soundfile.SoundFile netCDF4.Dataset rasterio.open av.open py7zr.SevenZipFile", open: 0 uri file filename, mode: 1 mode io_mode =r, type: handle}

  # Environment and credentials
  - {names: "os.{getenv,getenvb} os.environ.get decouple.config", getenv: 0 key, with: 1 default}
  - {names: os.environ.setdefault, getenv: 0 key, setenv: 0 key, with: "1"}
  - {names: os.environ.pop, getenv: 0 key, unsetenv: 0 key, with: "1"}
  - {names: "os.environ.{copy,items,keys,values}", getenv: =*}
  - {names: os.putenv, setenv: "0"}
  - {names: os.environ.update, setenv: =*}
  - {names: os.unsetenv, unsetenv: "0"}
  - {names: os.environ.clear, unsetenv: =*}
  - {names: dotenv.find_dotenv, returns: same, of: 0 filename =.env}
  - {names: "dotenv.{load_dotenv,dotenv_values,get_key}", read: 0 dotenv_path =.env}
  - {names: netrc.netrc, read: 0 file =~/.netrc}
  - {names: "keyring.{get_password,get_credential}", keychain: read}
  - {names: keyring.set_password, keychain: write}
  - {names: keyring.delete_password, keychain: delete}
  - {names: "browser_cookie3.{load,chrome,firefox,edge,safari,brave}", keychain: read}

  # Network
  - {names: "httpx.{Client,AsyncClient}", returns: same, of: base_url, type: httpx}
  - {names: aiohttp.ClientSession, returns: same, of: 0 base_url, type: aiohttp}
  - {names: "urllib.request.Request httpx.URL yarl.URL", returns: same, of: 0 url}
  - {names: "{requests,httpx,aiohttp}.{get,post,put,patch,delete,head,options} aiohttp.ws_connect urllib.urlopen urllib.request.urlopen httplib2.Http().request wget.download", connect: 0 url uri}
  - {names: "{requests,httpx,aiohttp,urllib3}.request httpx.stream {requests,httpx}.Request", connect: 1 url}
  - {names: urllib.request.urlretrieve, connect: 0 url, write: 1 filename =/tmp}
  - names: >-
      http.client.{HTTP,HTTPS}Connection urllib3.{HTTP,HTTPS}ConnectionPool socket.{create_connection,gethostbyname,getaddrinfo}
      socket.socket().{connect,connect_ex,bind} asyncio.open_connection websockets.{,client.,sync.client.}connect
      websocket.{create_connection,WebSocketApp} smtplib.SMTP{,_SSL} imaplib.IMAP4{,_SSL} poplib.POP3{,_SSL} ftplib.FTP{,_TLS}
      telnetlib.Telnet xmlrpc.client.ServerProxy paramiko.SSHClient().connect grpc.{secure,insecure}_channel
      http.server.{,Threading}HTTPServer socketserver.TCPServer redis.from_url
    connect: 0 host hostname url uri address
  - {names: socket.socket().sendto, connect: "1"}
  - {names: "redis.Redis pymongo.MongoClient {psycopg,psycopg2,asyncpg,pymysql,mysql.connector}.connect", connect: host 0 dsn =localhost}
  - {names: "*.{get,post,put,patch,delete,head}", connect: 0 url, receivers: session client http api}
  - {names: "*.goto selenium.webdriver.{Chrome,Firefox}().get", connect: 0 url}
  - {names: "openai.{,Async}OpenAI", connect: base_url =api.openai.com}
  - {names: "anthropic.{,Async}Anthropic", connect: base_url =api.anthropic.com}
  - {names: github.Github, connect: base_url =api.github.com}
  - {names: slack_sdk.WebClient, connect: base_url =slack.com}
  - {names: "google.genai.Client google.generativeai.GenerativeModel", connect: =generativelanguage.googleapis.com}
  - {names: "boto3.{,Session().}{client,resource}", connect: endpoint_url =*.amazonaws.com}
  - names: >-
      mcp.client.{sse.sse_client,websocket.websocket_client} mcp.client.streamable_http.{streamablehttp_client,streamable_http_client}
      fastmcp.{Client,SSETransport,StreamableHttpTransport} gql.transport.{requests.RequestsHTTPTransport,aiohttp.AIOHTTPTransport}
      socketio.{,Async}Client().connect elasticsearch.Elasticsearch neo4j.GraphDatabase.driver asyncssh.connect fabric.Connection
      paho.mqtt.client.Client().connect trafilatura.fetch_url
    connect: 0 url uri host
  - {names: "huggingface_hub.{hf_hub_download,snapshot_download,HfApi,InferenceClient} datasets.load_dataset", connect: endpoint =huggingface.co}
  - {names: "googleapiclient.discovery.build google.cloud.{storage,bigquery}.Client", connect: =*.googleapis.com}
  - {names: "yt_dlp.YoutubeDL().{download,extract_info} git.Repo.clone_from", connect: 0 url}

  # Processes
  - {names: "mcp.StdioServerParameters fastmcp.StdioTransport", run: 0 command, with: 1 args}
  - {names: "anyio.{run_process,open_process} trio.run_process psutil.Popen pexpect.popen_spawn.PopenSpawn", run: 0 command args cmd}
  - {names: "subprocess.{run,call,check_call,check_output,Popen,getoutput,getstatusoutput} os.{system,popen,startfile} asyncio.create_subprocess_shell pty.spawn pexpect.{spawn,run} invoke.run", run: 0 args cmd command}
  - {names: asyncio.create_subprocess_exec, run: 0...}
  - {names: "os.{execv,execve,execvp,execvpe,posix_spawn,posix_spawnp}", run: "1"}
  - {names: "os.{execl,execle,execlp,execlpe}", run: 1...}
  - {names: "os.{spawnv,spawnve,spawnvp,spawnvpe}", run: "2"}
  - {names: "os.{spawnl,spawnle,spawnlp,spawnlpe}", run: 2...}
  - {names: "os.{kill,killpg} psutil.Process().{kill,terminate}", run: =kill}
  - {names: "runpy.run_path ctypes.CDLL ctypes.cdll.LoadLibrary", run: "0"}
  - {names: "webbrowser.{open,open_new,open_new_tab}", connect: 0 url}
  - {names: "eval exec", eval: "0"}
