// Hosts and addresses, in the form that grants hold them.

const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;

/** Returns an address as 128 bits, with IPv4 in its mapped form, or undefined for a name. */
function bits(host: string): bigint | undefined {
  if (IPV4.test(host)) return host.split(".").reduce((n, part) => (n << 8n) | BigInt(part), 0xffffn);
  const text = shortIPv6(host);
  if (text === undefined) return undefined;
  const [head = [], tail = []] = text.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups.reduce((n, group) => (n << 16n) | BigInt(`0x${group}`), 0n);
}

function shortIPv6(host: string): string | undefined {
  const url = `http://[${host}]`;
  return host.includes(":") && /^[\da-f:.]+$/i.test(host) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

export function isAddress(host: string): boolean {
  return bits(host) !== undefined;
}

export function canonicalHost(host: string): string {
  const name = host.replace(/\.$/, "");
  const bare = name.replace(/^\[|\]$/g, "");
  const address = bits(bare);
  if (address === undefined) return name.toLowerCase();
  return address >> 32n === 0xffffn ? [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 0xffn).join(".") : shortIPv6(bare)!;
}

/** The ranges that reach no public host. Of IPv6, all outside 2000::/3 is such too. */
const SPECIAL = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
  192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
  2001::/23 2001:db8::/32 2002::/16 3fff::/20`.split(/\s+/);

function inRange(address: bigint, range: string): boolean {
  const [start, length] = range.split("/") as [string, string];
  const free = BigInt((start.includes(":") ? 128 : 32) - Number(length));
  return address >> free === bits(start)! >> free;
}

/** Reports whether an address is a public host's. */
export function isPublic(host: string): boolean {
  let address = bits(host);
  if (address === undefined) return false;
  // Behind NAT64 every IPv4 host has such an address, so judge the one inside.
  if (inRange(address, "64:ff9b::/96")) address = (0xffffn << 32n) | (address & 0xffffffffn);
  return (inRange(address, "0.0.0.0/0") || inRange(address, "2000::/3")) && !SPECIAL.some((range) => inRange(address, range));
}
