# Every city that names a zone of the tz database in these regions is known, bar the unclear ones.
regions: Africa, America, Asia, Atlantic, Australia, Europe, Indian, Pacific
unclear: >
  ACT, Center, Central, Christmas, Cordoba, Creston, Currie, Dawson, Easter, Georgetown, Jersey, Kingston, Mendoza,
  Merida, Midway, Norfolk, North, Oral, Resolute, Reunion, Rosario, Samoa, South, Stanley, Victoria, Virgin, Wake, West,
  Chatham, Cayenne, Santiago de Cuba, St Johns

# The first name is the one used in the answer.
zones:
  UTC: UTC, universal, coordinated universal, Zulu
  Etc/GMT: GMT, Greenwich mean
  America/New_York: Eastern time, Eastern, EST, EDT, ET, East Coast, US Eastern
  America/Chicago: US Central time, Central, CST, CDT, US Central
  America/Denver: Mountain time, Mountain, MST, MDT
  America/Los_Angeles: Pacific time, Pacific, PST, PDT, PT, West Coast, Pacific Coast, US Pacific
  America/Halifax: Atlantic time, Atlantic
  Pacific/Honolulu: Hawaii time, HST, Hawaiian
  Europe/Berlin: Central European time, Central European, Central Europe, CET, CEST
  Asia/Tokyo: Japan time, JST

places:
  America/New_York: >
    New York City, New York State, Boston, Washington DC, Philadelphia, Miami, Atlanta, Orlando, Tampa, Baltimore,
    Pittsburgh, Charlotte, Cincinnati, Brooklyn, Manhattan, Connecticut, Delaware, Maine, Maryland, Massachusetts,
    New Hampshire, New Jersey, North Carolina, Ohio, Pennsylvania, Rhode Island, South Carolina, Vermont, Virginia,
    West Virginia
  America/Chicago: >
    Dallas, Houston, Austin, San Antonio, New Orleans, Minneapolis, Nashville, Memphis, Milwaukee, St Louis, Kansas City,
    Oklahoma City, Omaha, Alabama, Arkansas, Illinois, Iowa, Louisiana, Minnesota, Mississippi, Missouri, Oklahoma,
    Wisconsin
  America/Denver: Salt Lake City, Albuquerque, El Paso, Colorado, Montana, New Mexico, Utah, Wyoming
  America/Phoenix: Tucson
  America/Los_Angeles: >
    San Francisco, San Diego, Seattle, Las Vegas, Sacramento, Silicon Valley, California, Southern California,
    Northern California, Washington State
  America/Toronto: Ottawa, Quebec City
  America/Edmonton: Calgary, Alberta
  America/Sao_Paulo: Rio de Janeiro, Brasilia, São Paulo
  America/Argentina/Buenos_Aires: Argentina
  America/Bogota: Colombia
  America/Lima: Peru
  America/Caracas: Venezuela
  America/Havana: Cuba
  Pacific/Honolulu: Hawaii
  Pacific/Auckland: New Zealand, Wellington
  Europe/London: the UK, the United Kingdom, England, Scotland, Wales, Britain, Great Britain, Edinburgh, Manchester, Glasgow
  Europe/Dublin: Ireland
  Europe/Lisbon: Portugal, Porto
  Europe/Paris: France, Lyon
  Europe/Madrid: Spain, Barcelona
  Europe/Berlin: Germany, Munich, Hamburg, Frankfurt
  Europe/Rome: Italy, Milan
  Europe/Amsterdam: the Netherlands, Holland
  Europe/Brussels: Belgium
  Europe/Zurich: Switzerland, Geneva
  Europe/Vienna: Austria
  Europe/Prague: Czechia, the Czech Republic
  Europe/Warsaw: Poland, Krakow
  Europe/Budapest: Hungary
  Europe/Copenhagen: Denmark
  Europe/Oslo: Norway
  Europe/Stockholm: Sweden
  Europe/Helsinki: Finland
  Europe/Athens: Greece
  Europe/Bucharest: Romania
  Europe/Istanbul: Turkey, Ankara
  Atlantic/Reykjavik: Iceland
  Africa/Cairo: Egypt
  Africa/Lagos: Nigeria
  Africa/Accra: Ghana
  Africa/Nairobi: Kenya
  Africa/Casablanca: Morocco
  Africa/Johannesburg: South Africa, Cape Town
  Asia/Jerusalem: Israel, Tel Aviv
  Asia/Dubai: the UAE, the United Arab Emirates, Abu Dhabi
  Asia/Riyadh: Saudi Arabia
  Asia/Tehran: Iran
  Asia/Karachi: Pakistan, Lahore, Islamabad
  Asia/Kolkata: India, Delhi, New Delhi, Mumbai, Bangalore, Bengaluru, Chennai, Pune
  Asia/Kathmandu: Nepal
  Asia/Dhaka: Bangladesh
  Asia/Bangkok: Thailand
  Asia/Ho_Chi_Minh: Vietnam, Hanoi, Ho Chi Minh City
  Asia/Kuala_Lumpur: Malaysia
  Asia/Manila: the Philippines
  Asia/Shanghai: China, Beijing, Shenzhen
  Asia/Taipei: Taiwan
  Asia/Seoul: South Korea, Korea
  Asia/Tokyo: Japan, Osaka, Kyoto

# Places that span zones, with one zone for most of them.
mostly:
  America/New_York: Florida, Michigan, Indiana
  America/Chicago: Texas, Kansas
  America/Phoenix: Arizona
  America/Los_Angeles: Oregon, Nevada
  America/Anchorage: Alaska
  America/Toronto: Ontario, Quebec
  America/Mexico_City: Mexico
  America/Santiago: Chile
  Europe/Kyiv: Ukraine

# Countries with no one time, which can still follow a city, as in "Sydney, Australia". A zone has to begin as listed.
wide:
  Australia: Australia/
  Brazil: America/Sao_Paulo, America/Manaus, America/Recife, America/Fortaleza
  Canada: America/Toronto, America/Montreal, America/Vancouver, America/Edmonton, America/Winnipeg, America/Halifax
  Indonesia: Asia/Jakarta
  Russia: Europe/Moscow, Asia/Novosibirsk, Asia/Vladivostok

short: {NYC: New York, NY: New York, LA: Los Angeles, SF: San Francisco, DC: Washington DC, Vegas: Las Vegas,
  CA: California, TX: Texas, FL: Florida, IL: Illinois}
