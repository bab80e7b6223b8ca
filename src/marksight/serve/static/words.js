// The page's words in Persian, by their English; and numbers and times in the reader's language.

const PERSIAN = {
  "Read": "خواندن", "Movements": "ترددها", "Review": "بازبینی", "Light": "روشن", "Dark": "تیره",
  "Token": "توکن", "Sign in": "ورود", "This server needs its token.": "این سرور به توکن نیاز دارد.",
  "The token is wrong.": "توکن نادرست است.", "The server does not answer.": "سرور پاسخ نمی‌دهد.",
  "Close": "بستن", "Save": "ذخیره", "Saved": "ذخیره شد", "Remove": "حذف",
  "Drop or paste pictures or PDF files here": "تصویر یا PDF را اینجا رها کنید یا بچسبانید",
  "They are read on this server and not kept.": "پرونده‌ها روی همین سرور خوانده می‌شوند و نگه‌داری نمی‌شوند.",
  "Choose files": "انتخاب پرونده", "Kind": "نوع", "Engine": "موتور", "Download CSV": "دریافت CSV",
  "Expected marks (optional)": "نشانه‌های مورد انتظار (اختیاری)", "One mark, cropped": "برش یک نشانه",
  "Reading…": "در حال خواندن…", "No mark was found.": "نشانه‌ای پیدا نشد.", "page": "صفحهٔ",
  "Explain": "توضیح", "Alternatives": "خوانش‌های دیگر", "Enlarged crop": "برش بزرگ‌شده",
  "Aircraft registration": "علامت ثبت هواپیما", "Any Farsi number": "هر عدد فارسی", "Amount": "مبلغ",
  "National ID": "کد ملی", "Bank card": "کارت بانکی", "Sheba": "شبا", "Bill ID": "شناسهٔ قبض",
  "Legal-entity ID": "شناسهٔ ملی", "Sayad cheque ID": "شناسهٔ صیاد", "Postal code": "کد پستی",
  "Mobile number": "تلفن همراه", "Solar date": "تاریخ خورشیدی", "Car plate": "پلاک خودرو",
  "neural": "عصبی", "zoning": "ناحیه‌بندی", "neurofuzzy": "عصبی-فازی",
  "accepted": "پذیرفته", "uncertain": "نامطمئن", "unread": "خوانده‌نشده", "dismissed": "ردشده",
  "invalid": "نامعتبر", "confirmed": "تأییدشده", "corrected": "اصلاح‌شده",
  "arrival": "ورود", "departure": "خروج", "parked": "ایستاده",
  "left": "چپ", "right": "راست", "up": "بالا", "down": "پایین", "top": "بالا", "bottom": "پایین",
  "connecting": "در حال اتصال", "watching": "در حال پایش", "lost": "قطع", "frozen": "تصویر ثابت",
  "dark": "تاریک", "fogged": "مه‌آلود", "silent": "بی‌تصویر", "failed": "خطا", "stopped": "متوقف",
  "the reading is unclear": "خوانش روشن نیست", "it fails its check": "رقم کنترل آن درست نیست",
  "part of it may be hidden": "شاید بخشی از آن پنهان باشد", "no hyphen was seen": "خط تیره دیده نشد",
  "the picture's edge may cut it": "شاید لبهٔ تصویر آن را بریده باشد",
  "it may be part of another mark in the picture": "شاید بخشی از نشانهٔ دیگری در تصویر باشد",
  "it looks handwritten, and this model reads print": "دست‌نویس به نظر می‌رسد و این مدل متن چاپی می‌خواند",
  "something unreadable stands within it": "بخشی ناخوانا در میان آن است",
  "its groups may be in reverse order": "شاید ترتیب گروه‌های آن وارونه باشد",
  "a ring of this size may be 0 or 5": "حلقه‌ای به این اندازه شاید ۰ باشد یا ۵",
  "there are several numbers here": "چند عدد در اینجا هست",
  "its commas or points are unusual": "جداکننده‌های آن نامعمول است",
  "it may be part of a longer number": "شاید بخشی از عددی بلندتر باشد",
  "its groups may be separate numbers": "شاید گروه‌های آن عددهایی جدا باشند",
  "many other numbers pass its check": "عددهای بسیاری از این آزمون می‌گذرند",
  "it reads more like a number that fails its check": "بیشتر به عددی می‌ماند که رقم کنترلش درست نیست",
  "Search": "جست‌وجو", "From": "از", "To": "تا", "Time": "زمان", "Mark": "نشانه", "Status": "وضعیت",
  "Direction": "جهت", "Camera": "دوربین", "Type": "نوع", "Snapshot": "عکس", "Show more": "بیشتر",
  "Movements by day": "تردد روزانه", "No movements match.": "ترددی پیدا نشد.", "Cameras": "دوربین‌ها",
  "Region and masks": "ناحیه و پوشش‌ها", "Region": "ناحیه", "Mask": "پوشش", "Add": "افزودن",
  "No picture": "بدون تصویر", "corners": "گوشه",
  "Drag over the picture to draw. Only the region is watched, and nothing under a mask.":
    "برای رسم، روی تصویر بکشید. فقط ناحیه پایش می‌شود و زیر پوشش‌ها نادیده می‌ماند.",
  "No movement log is open. Start the server with a camera file or --log.":
    "دفتر ترددی باز نیست. سرور را با پروندهٔ دوربین‌ها یا گزینهٔ log اجرا کنید.",
  "Nothing waits for review.": "چیزی در انتظار بازبینی نیست.", "waiting": "در انتظار",
  "Confirm": "تأیید", "Correct": "اصلاح", "Registration": "علامت ثبت", "Dismiss: no aircraft": "رد: هواپیما نیست",
  "Previous": "قبلی", "Skip": "بعدی", "Export for training": "خروجی برای آموزش", "First read as": "خوانش نخست",
};

export const language = localStorage.language ?? (navigator.language.startsWith("fa") ? "fa" : "en");
const locale = language === "fa" ? "fa-IR" : navigator.language.startsWith("en") ? navigator.language : "en-GB";

export const t = (english) => (language === "fa" && Object.hasOwn(PERSIAN, english) ? PERSIAN[english] : english);
export const number = (value) => value.toLocaleString(locale);
export const percent = (share) => share.toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 });
export const day = (iso) => new Date(iso).toLocaleDateString(locale, { day: "numeric", month: "short", timeZone: "UTC" });
export const time = (iso, timeZone) =>
  new Date(iso).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short", timeZone: timeZone ?? undefined });
