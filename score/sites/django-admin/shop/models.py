from django.db import models


class Item(models.Model):
    title = models.CharField(max_length=80)
    category = models.CharField(max_length=40)
    town = models.CharField(max_length=40)
    note = models.TextField()
    serial = models.CharField(max_length=20)

    def __str__(self) -> str:
        return str(self.title)


class Reminder(models.Model):
    message = models.CharField(max_length=200)
    item = models.ForeignKey(Item, on_delete=models.CASCADE)
