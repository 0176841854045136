from django.contrib import admin

site = admin.AdminSite(name="admin")
