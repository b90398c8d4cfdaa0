import { look } from '../fix.ts';

export const MEMBER_STATUS = look(
  "On an etcd member (with etcd's certificate flags), look for one that is slow or has lost its leader",
  'etcdctl endpoint status --cluster -w table',
);
