//! The words that C, C++ and their libraries have taken. Spaces separate the words of a list.

/// The keywords of C23 and C++26.
pub const KEYWORDS: &str = "\
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    contract_assert decltype default delete do double dynamic_cast else enum explicit export \
    extern false float for friend goto if inline int long mutable namespace new noexcept not \
    not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires \
    restrict return short signed sizeof static static_assert static_cast struct switch template \
    this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned \
    using virtual void volatile while xor xor_eq";

/// The names that the languages, compilers and linkers define without any header.
pub const PREDEFINED: &str = "\
    AVR WIN32 WIN64 edata end environ etext i386 linux main std unix";

/// The standard C headers, and those that they or most programs include from the C library.
pub const HEADERS: &str = "\
    alloca assert complex ctype endian errno fcntl features fenv float inttypes iso646 limits \
    locale malloc math memory newlib picolibc pthread reent sched setjmp signal stdalign stdarg \
    stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string strings \
    syslimits tgmath threads time uchar unistd wchar wctype";

/// The starts of whole families of the C library's names.
pub const PREFIXES: &str = "\
    ATOMIC_ CLOCK_ DBL_ DEC128_ DEC32_ DEC64_ FE_ FLT_ FP_ LC_ LDBL_ PTHREAD_ SCHED_ SEEK_ SIGEV_ \
    SIG_ atomic_ cnd_ memory_order mtx_ posix_ pthread_ stdc_ thrd_ tss_";

/// The ends of a library function's variants, as in `sinf` and `strtok_r`.
pub const VARIANTS: &str = "\
    f l ll _l _r f_r _s _unlocked d32 d64 d128 f16 f32 f32x f64 f64x f128";

/// The C library's other names: those of C23, what newlib and glibc declare beside them, and the
/// common system calls.
pub const LIBRARY: &str = "\
    BIG_ENDIAN BUFSIZ BYTE_ORDER CHAR_BIT CLK_TCK CLOCKS_PER_SEC DECIMAL_DIG DEC_EVAL_METHOD \
    DEC_INFINITY DEC_NAN E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EADV EAFNOSUPPORT EAGAIN EALREADY \
    EBADE EBADF EBADFD EBADMSG EBADR EBADRQC EBADSLT EBFONT EBUSY ECANCELED ECHILD ECHRNG ECOMM \
    ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDEADLOCK EDESTADDRREQ EDOM EDOTDOT EDQUOT \
    EEXIST EFAULT EFBIG EFTYPE EHOSTDOWN EHOSTUNREACH EHWPOISON EIDRM EILSEQ EINPROGRESS EINTR \
    EINVAL EIO EISCONN EISDIR EISNAM EKEYEXPIRED EKEYREJECTED EKEYREVOKED EL2HLT EL2NSYNC EL3HLT \
    EL3RST ELIBACC ELIBBAD ELIBEXEC ELIBMAX ELIBSCN ELNRNG ELOOP EMEDIUMTYPE EMFILE EMLINK \
    EMSGSIZE EMULTIHOP ENAMETOOLONG ENAVAIL ENETDOWN ENETRESET ENETUNREACH ENFILE ENOANO ENOBUFS \
    ENOCSI ENODATA ENODEV ENOENT ENOEXEC ENOKEY ENOLCK ENOLINK ENOMEDIUM ENOMEM ENOMSG ENONET \
    ENOPKG ENOPROTOOPT ENOSPC ENOSR ENOSTR ENOSYS ENOTBLK ENOTCONN ENOTDIR ENOTEMPTY ENOTNAM \
    ENOTRECOVERABLE ENOTSOCK ENOTSUP ENOTTY ENOTUNIQ ENXIO EOF EOPNOTSUPP EOVERFLOW EOWNERDEAD \
    EPERM EPFNOSUPPORT EPIPE EPROTO EPROTONOSUPPORT EPROTOTYPE ERANGE EREMCHG EREMOTE EREMOTEIO \
    ERESTART ERFKILL EROFS ESHUTDOWN ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT ESTALE ESTRPIPE ETIME \
    ETIMEDOUT ETOOMANYREFS ETXTBSY EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL EXIT_FAILURE \
    EXIT_SUCCESS FD_SETSIZE FILE FILENAME_MAX FOPEN_MAX HAVE_INITFINI_ARRAY HUGE_VAL HUGE_VALF \
    HUGE_VALL I INFINITY LITTLE_ENDIAN L_ctermid L_tmpnam MATH_ERREXCEPT MATH_ERRNO MAXFLOAT \
    MB_CUR_MAX MB_LEN_MAX MINSIGSTKSZ M_1_PI M_2_PI M_2_SQRTPI M_3PI_4 M_E M_INVLN2 M_IVLN10 \
    M_LN10 M_LN2 M_LN2HI M_LN2LO M_LOG10E M_LOG2E M_LOG2_E M_PI M_PI_2 M_PI_4 M_SQRT1_2 M_SQRT2 \
    M_SQRT3 M_SQRTPI M_TWOPI NAN NFDBITS NSIG NULL ONCE_FLAG_INIT PDP_ENDIAN P_tmpdir RAND_MAX \
    SA_NOCLDSTOP SIGABRT SIGALRM SIGBUS SIGCHLD SIGCLD SIGCONT SIGEMT SIGFPE SIGHUP SIGILL SIGINT \
    SIGIO SIGIOT SIGKILL SIGLOST SIGPIPE SIGPOLL SIGPROF SIGPWR SIGQUIT SIGRTMAX SIGRTMIN SIGSEGV \
    SIGSTKFLT SIGSTKSZ SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGUSR1 \
    SIGUSR2 SIGVTALRM SIGWINCH SIGXCPU SIGXFSZ SI_ASYNCIO SI_MESGQ SI_QUEUE SI_TIMER SI_USER \
    SS_DISABLE SS_ONSTACK TIMER_ABSTIME TIME_UTC TMP_MAX TSS_DTOR_ITERATIONS WEOF a64l abort abs \
    access acos acosh acospi alarm aligned_alloc alloca arc4random arc4random_buf \
    arc4random_uniform asctime asin asinh asinpi asiprintf asniprintf asnprintf at_quick_exit \
    atan atan2 atan2pi atanh atanpi atexit atof atoi atol bcmp bcopy brk bsearch btowc bzero \
    c16rtomb c32rtomb c8rtomb cabs cacos cacosh call_once calloc canonicalize carg casin casinh \
    catan catanh cbrt ccos ccosh ceil cexp cfree cimag clearenv clearerr clock \
    clock_getcpuclockid clock_getres clock_gettime clock_nanosleep clock_settime clog clog10 \
    close complex compoundn conj copysign cos cosh cospi cpow cproj creal csin csinh csqrt ctan \
    ctanh ctermid ctime daddl daylight dcgettext ddivl dfmal dgettext difftime diprintf div dmull \
    dprintf drand48 drem dsqrtl dsubl duplocale dysize ecvt erand48 erf erfc errno execl execle \
    execlp execv execve execvp exit exp exp10 exp10m1 exp2 exp2m1 explicit_bzero expm1 fabs fadd \
    fclose fcntl fcvt fd_mask fd_set fdim fdiv fdopen feclearexcept fegetenv fegetexceptflag \
    fegetmode fegetround feholdexcept feof feraiseexcept ferror fesetenv fesetexcept \
    fesetexceptflag fesetmode fesetround fetestexcept fetestexceptflag feupdateenv fflush ffma \
    ffs ffsimax fgetc fgetpos fgets fgetwc fgetws fileno finite fiprintf fiscanf flockfile floor \
    fls fma fmax fmaximum fmaximum_mag fmaximum_mag_num fmaximum_num fmemopen fmin fminimum \
    fminimum_mag fminimum_mag_num fminimum_num fmod fmul fopen fork fpclassify fprintf fpurge \
    fputc fputs fputwc fputws fread free free_aligned_sized free_sized freelocale freopen frexp \
    fromfp fromfpx fscanf fseek fseeko fsetpos fsqrt fstat fsub ftell ftello ftrylockfile \
    funlockfile funopen fwide fwprintf fwrite fwscanf gamma gcvt getc getchar getdelim getenv \
    getline getloadavg getpid gets getsubopt gettext gettimeofday getw getwc getwchar gmtime \
    gsignal hypot ilogb imaginary imaxabs imaxdiv index infinity initstate ioctl iprintf isalnum \
    isalpha isascii isatty isblank iscanf iscntrl isdigit isfinite isgraph isgreater \
    isgreaterequal isinf isless islessequal islessgreater islower isnan isnormal isprint ispunct \
    isspace isunordered isupper iswalnum iswalpha iswblank iswcntrl iswctype iswdigit iswgraph \
    iswlower iswprint iswpunct iswspace iswupper iswxdigit isxdigit itoa j0 j1 jmp_buf jn jrand48 \
    kill killpg l64a labs lcong48 ldexp ldiv lerp lgamma link llabs lldiv llogb llrint llround \
    localeconv localtime log log10 log10p1 log1p log2 log2p1 logb logp1 longjmp lrand48 lrint \
    lround lseek malloc math_errhandling mblen mbrlen mbrtoc16 mbrtoc32 mbrtoc8 mbrtowc mbsinit \
    mbsnrtowcs mbsrtowcs mbstowcs mbtowc memalignment memccpy memchr memcmp memcpy memmove \
    mempcpy memset memset_explicit mkdtemp mkstemp mkstemps mktemp mktime modf mrand48 nan \
    nanosleep nearbyint newlocale nextafter nextdown nexttoward nextup noreturn nrand48 on_exit \
    once_flag open open_memstream open_wmemstream pause pclose perror physadr pipe popen pow \
    pow10 pown powr printf pselect psiginfo psignal putc putchar putenv puts putw putwc putwchar \
    qecvt qfcvt qgcvt qsort quad quick_exit raise rand random read realloc reallocarray realpath \
    remainder remove remquo rename renameat rewind rindex rint rootn round roundeven rpmatch \
    rsqrt sbrk scalb scalbln scalbn scanf seed48 select setbuf setbuffer setenv setjmp setlinebuf \
    setlocale setstate setvbuf sigaction sigaddset sigaltstack sigblock sigdelset sigemptyset \
    sigfillset siggetmask siginterrupt sigismember sigjmp_buf siglongjmp signal signbit signgam \
    significand sigpause sigpending sigprocmask sigqueue sigreturn sigsetmask sigstack sigsuspend \
    sigtimedwait sigwait sigwaitinfo sin sincos sinh sinpi siprintf siscanf sleep sniprintf \
    snprintf sprintf sqrt srand srand48 srandom sscanf ssignal stat stderr stdin stdout stpcpy \
    stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strerror strfmon \
    strfromd strfromf strfroml strftime strlcat strlcpy strlen strlwr strncasecmp strncat strncmp \
    strncpy strndup strnlen strnstr strpbrk strrchr strsep strsignal strspn strstr strtod strtof \
    strtoimax strtok strtol strtold strtoq strtoul strtoumax strtouq strupr strxfrm suboptarg \
    swprintf swscanf system tan tanh tanpi tempnam tgamma time timegm timelocal timer_create \
    timer_delete timer_getoverrun timer_gettime timer_settime times timespec_get timespec_getres \
    timezone timingsafe_bcmp timingsafe_memcmp tmpfile tmpnam toascii tolower toupper towctrans \
    towlower towupper trunc tzname tzset u_char u_int u_long u_short ufromfp ufromfpx uint ulong \
    ungetc ungetwc unlink unsetenv uselocale ushort usleep utoa va_list valloc vasiprintf \
    vasniprintf vasnprintf vdiprintf vdprintf vfiprintf vfiscanf vfprintf vfscanf vfwprintf \
    vfwscanf viprintf viscanf vprintf vscanf vsiprintf vsiscanf vsniprintf vsnprintf vsprintf \
    vsscanf vswprintf vswscanf vwprintf vwscanf wait wcpcpy wcpncpy wcrtomb wcscasecmp wcscat \
    wcschr wcscmp wcscoll wcscpy wcscspn wcsdup wcsftime wcslcat wcslcpy wcslen wcsncasecmp \
    wcsncat wcsncmp wcsncpy wcsnlen wcsnrtombs wcspbrk wcsrchr wcsrtombs wcsspn wcsstr wcstod \
    wcstof wcstoimax wcstok wcstol wcstold wcstombs wcstoul wcstoumax wcsxfrm wctob wctomb \
    wctrans wctype wmemchr wmemcmp wmemcpy wmemmove wmemset wprintf write wscanf y0 y1 yn";
