import { runApp } from '@beachhead/core';
import { profileGenerator } from './index.ts';

runApp(profileGenerator);
